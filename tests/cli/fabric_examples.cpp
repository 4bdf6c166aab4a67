#include <algorithm>
#include <limits>

#include "tests/cli/example_checks.hpp"
#include "tests/support/catch.hpp"

// A fabric's price is held to 15%: short links may be copper, and switches come whole.
namespace flopcast::core {
namespace {

// Of a comparison's second design over its first.
double second_over_first(const Value& comparison, const std::string& key) {
  return number_at(comparison, "designs.1." + key) / number_at(comparison, "designs.0." + key);
}

// In MLPerf v5.1 and v6.0, tuned RoCE is within 2% of InfiniBand. Plain ECMP can only be worse.
void check_transports(const Value& comparison, double days) {
  const double infiniband = number_at(comparison, "designs.0.days_p50");
  const double tuned = number_at(comparison, "infiniband_against_roce.0.tuned.days_change") / infiniband;
  CHECK(infiniband == Approx(days).epsilon(0.15));
  CHECK(tuned == Approx(0).margin(0.04));
  CHECK(number_at(comparison, "infiniband_against_roce.0.untuned.days_change") / infiniband >= tuned - 0.001);
}

void check_64(const Printed& printed) {
  const Value& comparison = printed.at(0);
  check_transports(comparison, days_to_train(1e12, published::llama_8b_rate, 64));
  CHECK(second_over_first(comparison, "days_p50") == Approx(1).margin(0.02));
  // One switch each. They differ by at most 1% of the cluster's price, which is less than anyone knows of the prices.
  CHECK(number_at(comparison, "designs.0.fabric_cost_usd") == Approx(fat_tree_usd(64, 1)).epsilon(0.15));
  CHECK(second_over_first(comparison, "capex_usd") == Approx(1).margin(0.02));
  CHECK(value_at(comparison, "verdict.too_close_to_call") == Value(true));
}

void check_256(const Printed& printed) {
  const Value& comparison = printed.at(0);
  check_transports(comparison, days_to_train(1e12, published::llama_70b_rate, 256));
  // The leaves and the spines share a rack, so copper joins them, at $150 to $450 a link.
  const auto saved = [](double link_usd) { return 256 * (link_usd - 300); };
  CHECK(number_at(comparison, "designs.0.fabric_cost_usd") ==
        Approx(fat_tree_usd(256, 2) - saved(published::link_usd)).epsilon(0.15));
  CHECK(number_at(comparison, "designs.1.fabric_cost_usd") ==
        Approx(fat_tree_usd(256, 2, published::ethernet_switch_usd, 128, published::ethernet_link_usd) -
               saved(published::ethernet_link_usd))
            .epsilon(0.15));
  // So neither is ahead by more than a few percent.
  CHECK(number_at(comparison, "verdict.unit_cost_change") == Approx(0).margin(0.05));
}

void check_4096(const Printed& printed) {
  const Value& comparison = printed.at(0);
  check_transports(comparison, days_to_train(15e12, published::llama_70b_rate, 4096));
  CHECK(number_at(comparison, "designs.0.fabric_cost_usd") == Approx(fat_tree_usd(4096, 3)).epsilon(0.15));
  CHECK(number_at(comparison, "designs.1.fabric_cost_usd") ==
        Approx(fat_tree_usd(4096, 2, published::ethernet_switch_usd, 128, published::ethernet_link_usd)).epsilon(0.15));
  // The tier that RoCE saves is 6% of the cluster's price, which is more than tuned RoCE loses. Flows collide without
  // the tuning (Meta, SIGCOMM 2024, section 4).
  const Value& transports = value_at(comparison, "infiniband_against_roce.0");
  CHECK(number_at(transports, "tuned.unit_cost_change") < 0);
  CHECK(number_at(transports, "untuned.days_change") > number_at(transports, "tuned.days_change"));
}

void check_bad_cable(const Printed& printed) {
  // Eight rings carry equal shares, and all wait for the one whose NIC moves 12.5 GB/s.
  constexpr double bus_gb_s = 8 * 12.5;
  CHECK(number_at(printed.at(0), "rows.0.busbw_gb_s") <= bus_gb_s);
  CHECK(number_at(printed.at(0), "rows.0.busbw_gb_s") >= 0.75 * bus_gb_s);
  // FSDP gathers 2 bytes a parameter twice and reduces at most 4. Compute hides some of that, but never all.
  const double lost_s =
      number_at(printed.at(1), "designs.1.step_time_s") - number_at(printed.at(1), "designs.0.step_time_s");
  CHECK(lost_s > 0);
  CHECK(lost_s < 8 * 70.6 / bus_gb_s);
}

void check_oversubscription(const Printed& printed) {
  // At 4:1, each GPU has a quarter of an uplink and of its two ports.
  constexpr double port_usd = published::infiniband_switch_usd / 64;
  const double thin_usd = 1024 * (published::nic_usd + 1.25 * published::link_usd + 1.5 * port_usd);
  CHECK(number_at(printed.at(0), "designs.0.fabric_cost_usd") == Approx(fat_tree_usd(1024, 2)).epsilon(0.15));
  CHECK(number_at(printed.at(0), "designs.1.fabric_cost_usd") == Approx(thin_usd).epsilon(0.15));
  // Packed, most traffic stays under a leaf: Llama 3 lost 7% in all from 8,192 GPUs to 16,384 across 7:1 (arXiv
  // 2407.21783).
  const double packed = second_over_first(printed.at(0), "step_time_s");
  CHECK(packed >= 0.995);
  CHECK(packed <= 1.07);
  CHECK(second_over_first(printed.at(1), "step_time_s") > packed);
}

void check_tcp_against_roce(const Printed& printed) {
  const Value& comparison = printed.at(0);
  // With the model cut over `stages` nodes, each reduces its part of the gradients and passes activations on.
  constexpr double gradient_bytes = 2 * 8.03e9, activation_bytes = 2.0 * 512 * 8192 * 4096, nic_bytes_per_s = 1.25e9;
  double fewest_bytes = std::numeric_limits<double>::max();
  for (const int stages : {1, 2, 4, 8, 16}) {
    const double share = stages / 16.0;
    fewest_bytes =
        std::min(fewest_bytes, 2 * (1 - share) * gradient_bytes / stages + (stages > 1 ? share * activation_bytes : 0));
  }
  CHECK(number_at(comparison, "designs.0.step_time_s") >= fewest_bytes / nic_bytes_per_s);
  // torchtitan's docs/performance.md has 2,973 tokens a second on each of 64 A100s, on a faster fabric. Megatron is a
  // quicker stack, hence the wider margin.
  CHECK(number_at(comparison, "designs.1.days_p50") == Approx(days_to_train(200e9, 2973, 128)).epsilon(0.25));
  // Sixteen NICs and a switch are a few percent of the price.
  CHECK(second_over_first(comparison, "capex_usd") < 1.05);
  CHECK(second_over_first(comparison, "days_p50") < 1 / 1.1);
  CHECK(value_at(comparison, "cheapest") == value_at(comparison, "designs.1.name"));
}

void check_planes(const Printed& printed) {
  const Value &comparison = printed.at(0), &degraded = printed.at(1);
  // One plane of 64-port switches needs three tiers, which is five ports a NIC. Four planes need two, which is three.
  const double switches_saved = 16384.0 * (5 - 3) / 64;
  const double saved =
      number_at(comparison, "designs.0.fabric_cost_usd") - number_at(comparison, "designs.1.fabric_cost_usd");
  // An 800G link has two optics, at $550 to $1,102.
  CHECK(saved > switches_saved * published::ethernet_switch_usd + 16384 * 2 * 550);
  CHECK(saved < switches_saved * published::ethernet_switch_usd + 16384 * 2 * 1102);
  // DeepSeek measured no difference between planes and rails (arXiv 2505.09343, table 4).
  CHECK(second_over_first(comparison, "step_time_s") == Approx(1).margin(0.01));
  CHECK(value_at(comparison, "cheapest") == value_at(comparison, "designs.1.name"));
  // With three planes of four, the job goes on, and loses less than if it did nothing but send.
  const double slowdown = number_at(degraded, "step.time_s") / number_at(comparison, "designs.1.step_time_s");
  CHECK(slowdown > 1.001);
  CHECK(slowdown < 4.0 / 3);
}

void check_gb300_order(const Printed& printed) {
  const Value& order = printed.at(0);
  const auto quantity = [&](const char* item) {
    return number_at(item_with(value_at(order, "bom"), "item", item), "quantity");
  };
  CHECK(quantity("GB300") == 8 * 72);
  // NVIDIA's table for 576 GPUs on Q3400s has 8 leaves and 4 spines, and 576 cables in each tier.
  CHECK(quantity("Q3400 InfiniBand switch (leaf)") == 8);
  CHECK(quantity("Q3400 InfiniBand switch (spine)") == 4);
  CHECK(number_at(item_with(value_at(order, "floor.cables"), "role", "leaf to spine"), "count") == 576);
  // A rack is rated at 132 to 140 kW, and costs just under $5.0M (datagravity.dev, 2026-08-31).
  CHECK(number_at(order, "floor.fullest_rack_kw") == Approx(136).margin(4));
  CHECK(number_at(order, "estimate_usd") > 8 * 4.9e6);
  CHECK(number_at(order, "estimate_usd") < 8 * 5e6 * 1.2);
}

}  // namespace

ExampleChecks fabric_examples() {
  return {{"infiniband-or-roce-64", check_64},           {"infiniband-or-roce-256", check_256},
          {"infiniband-or-roce-4096", check_4096},       {"one-bad-cable", check_bad_cable},
          {"oversubscription", check_oversubscription},  {"tcp-10g", check_tcp_against_roce},
          {"roce-100g", check_tcp_against_roce},         {"one-plane-or-four", check_planes},
          {"order-eight-gb300-racks", check_gb300_order}};
}

}  // namespace flopcast::core
