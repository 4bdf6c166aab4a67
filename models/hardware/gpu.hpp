#pragma once
#include "models/base/choice.hpp"
#include "models/hardware/architecture.hpp"
#include "models/hardware/server.hpp"

namespace flopcast::core {

enum class Precision { bf16, fp16, fp8, fp4 };
constexpr auto names_of(Precision) { return names("bf16", "fp16", "fp8", "fp4"); }

constexpr bool is_quantized(Precision precision) { return precision == Precision::fp8 || precision == Precision::fp4; }
// FP4 has a one-byte scale for each block of 16.
constexpr Bytes element_size(Precision precision) {
  return (precision == Precision::fp4 ? 0.5 + 1.0 / 16 : precision == Precision::fp8 ? 1 : 2) * units::byte;
}

template <class T>
constexpr T for_precision(Precision precision, T sixteen_bits, T fp8, T fp4) {
  return precision == Precision::fp4 ? fp4 : precision == Precision::fp8 ? fp8 : sixteen_bits;
}

enum class ScaleUp { switched, mesh, pcie };
constexpr auto names_of(ScaleUp) { return names("switched", "mesh", "pcie"); }

struct Gpu : Part {
  static constexpr std::string_view catalog_kind = "gpus";
  Bytes memory;
  Bandwidth memory_bandwidth;
  FlopRate peak_bf16, peak_fp8, peak_fp4;  // dense; zero for a format that it lacks
  double boost_ratio = 1;
  int sms = 128;
  Watts tdp, idle;
  ScaleUp scale_up = ScaleUp::switched;
  Bandwidth scale_up_bandwidth = 32 * units::gb_s;
  Usd price;
  std::optional<double> release_year;
  int measured_gpus = 0;
  Architecture architecture;
  Server server;

  FlopRate peak(Precision precision) const { return for_precision(precision, peak_bf16, peak_fp8, peak_fp4); }

  static const Record& record();
  void finish(Reading& reading);
  auto operator<=>(const Gpu&) const = default;
};

}  // namespace flopcast::core
