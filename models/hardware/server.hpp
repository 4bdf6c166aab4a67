#pragma once
#include "models/base/units.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

// A node as it is sold. Its figures are for `gpus` GPUs, and scale for a node that holds more or fewer.
struct Server : Part {
  static constexpr std::string_view catalog_kind = "servers";
  int gpus = 8;
  int scale_up_domain = 8;
  int nics = 8;
  Bandwidth nic_speed = 400 * units::gbps;
  Usd host_price = 60'000 * units::usd;

  static const Record& record();
};

}  // namespace flopcast::core
