#pragma once
#include "models/base/choice.hpp"
#include "models/base/units.hpp"
#include "models/hardware/inference_rates.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

// How close kernels come to the datasheet.
struct KernelRates {
  Watts reference_power;  // of the part whose rates these are
  FlopRate reference_peak;
  double clock_exponent = 0.4;
  double matmul = 0.65, matmul_fp8 = 0.58, matmul_fp4 = 0.5, burst = 0.85;
  double burst_clock = 1;
  double grouped_matmul = 1;
  bool fused_moe = false;
  double matmul_epilogue = 180;
  double random_fp8 = 1;
  Bytes quantize_traffic = 5 * units::byte;
  double memory = 0.9;
  double attention_forward = 0.55, attention_backward = 0.5;
  double attention_fp8 = 1;
  double flash2 = 0.6;
  double attention_traffic = 2;
  double softmax_head_dim = 30;
  Seconds kernel_floor = 2 * units::microsecond;
  int release_year = 2020;
  double release_shortfall = 0;
  auto operator<=>(const KernelRates&) const = default;
};

// How the collective library behaves inside a scale-up domain.
struct CollectiveRates {
  Seconds launch = 6.6 * units::microsecond;
  Seconds hop_ll = 0.6 * units::microsecond, hop_ll128 = 1.9 * units::microsecond,
          hop_simple = 3.4 * units::microsecond;
  Seconds peer = 0.5 * units::microsecond;
  double link_efficiency = 0.78;
  double all_to_all_efficiency = 0.75;
  Bytes ramp = 1 * units::mib, ramp_ll = 64 * units::kib;
  double ll_efficiency = 0.3, ll128_efficiency = 0.85;
  Bandwidth tree_channel_one_node = 40 * units::gb_s, tree_channel_two_nodes = 40 * units::gb_s,
            tree_channel = 30 * units::gb_s;
  double nvls_efficiency = 0;  // zero where the scale-up switch cannot reduce
  Bandwidth nvls_bus = 1000 * units::gb_s;
  Seconds nvls_latency = 25 * units::microsecond;
  auto operator<=>(const CollectiveRates&) const = default;
};

enum class Vendor { nvidia, amd, intel };
constexpr auto names_of(Vendor) { return names("nvidia", "amd", "intel"); }

// What GPUs of one design share. Fitted constants live here, so that an H200 learns from H100 runs.
struct Architecture : Part, KernelRates, CollectiveRates, InferenceRates {
  static constexpr std::string_view catalog_kind = "architectures";
  Vendor vendor = Vendor::nvidia;
  double attention_power = 0.95, memory_power = 0.7, waiting_power = 0.15;
  double compute_capability = 0;
  double speed_spread = 0.005;
  int bf16_sources = 0, fp8_sources = 0, fp4_sources = 0;

  static const Record& record();
  auto operator<=>(const Architecture&) const = default;
};

}  // namespace flopcast::core
