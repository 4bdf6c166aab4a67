#pragma once
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "models/finance/price_list.hpp"

namespace flopcast::core {

struct InstanceGpus {
  std::string model;
  double count = 0;
};

// The GPUs of clouds' instance types: the usual ones, and those of a price list.
class GpuInstances {
 public:
  GpuInstances();
  void add(const PriceList& list);

  std::optional<InstanceGpus> of_type(std::string_view type) const;
  // By a type that a text names, as "$55.04 per On Demand Linux p5.48xlarge Instance Hour" does.
  std::optional<InstanceGpus> named_in(std::string_view text) const;

 private:
  std::map<std::string, InstanceGpus, std::less<>> by_type_;
};

}  // namespace flopcast::core
