#pragma once
#include "models/base/choice.hpp"
#include "models/hardware/architecture.hpp"
#include "models/hardware/server.hpp"

namespace flopcast::core {

enum class Precision { bf16, fp16, fp8 };
constexpr auto names_of(Precision) { return names("bf16", "fp16", "fp8"); }

enum class ScaleUp { switched, mesh, pcie };
constexpr auto names_of(ScaleUp) { return names("switched", "mesh", "pcie"); }

struct Gpu : Part {
  static constexpr std::string_view catalog_kind = "gpus";
  Bytes memory;
  Bandwidth memory_bandwidth;
  FlopRate peak_bf16, peak_fp8;  // dense; no FP8 leaves it zero
  int sms = 128;
  Watts tdp, idle;
  ScaleUp scale_up = ScaleUp::switched;
  Bandwidth scale_up_bandwidth = 32 * units::gb_s;
  Usd price;
  int measured_gpus = 0;
  Architecture architecture;
  Server server;

  FlopRate peak(Precision precision) const { return precision == Precision::fp8 ? peak_fp8 : peak_bf16; }

  static const Record& record();
  void finish(Reading& reading);
  auto operator<=>(const Gpu&) const = default;
};

}  // namespace flopcast::core
