#pragma once
#include <map>
#include "models/base/currency.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {

// Dollars for one unit of each currency that has a rate.
struct ExchangeRates {
  std::map<CurrencyCode, double> rates;

  // Throws an InputError for finance's own key if there is no rate. `subject` is what is in that currency.
  Currency currency(CurrencyCode code, std::string_view subject) const;
  static const Record& record();
};

}  // namespace flopcast::core
