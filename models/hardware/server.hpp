#pragma once
#include <optional>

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
  int nics_per_cage = 1;
  int sockets = 2, cores_per_socket = 56, threads_per_core = 2;
  Bytes memory = 2048 * units::gib;
  Usd host_price = 60'000 * units::usd;
  Watts host_idle, host_busy;  // without GPUs and compute NICs
  Watts host_peak;             // the node's rating less its GPUs' limits, so with its NICs
  int rack_units = 8;
  int max_per_rack = 0;  // for a rack-scale system
  bool needs_liquid = false;
  Bandwidth gpu_copy = 20 * units::gb_s;
  std::optional<Bandwidth> gpu_link;

  static const Record& record();
  void finish(Reading& reading);
  auto operator<=>(const Server&) const = default;
};

}  // namespace flopcast::core
