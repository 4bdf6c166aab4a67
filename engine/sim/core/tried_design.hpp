#pragma once
#include <optional>
#include <string>

#include "models/base/currency.hpp"
#include "models/base/units.hpp"

namespace flopcast::core {

// A design that a plan has come to, as far as it is known.
struct TriedDesign {
  std::string key;  // one that comes again has been simulated more closely
  std::string name;
  bool meets_limits = false;
  Usd present_cost, capex;
  // A plan for a run gives the first, one for capacity the second, and one for growth neither.
  std::optional<Seconds> time_to_train;
  std::optional<Frequency> token_rate;
  Currency currency;
};

}  // namespace flopcast::core
