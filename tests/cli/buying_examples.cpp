#include <cmath>

#include "tests/cli/example_checks.hpp"
#include "tests/support/catch.hpp"

// Prices are held to 15 or 20%, which is how far resellers' prices for one server lie apart.
namespace flopcast::core {
namespace {

constexpr double hours_a_year = 8760;
// At the default 10% a year: a dollar at the end of three years, and a dollar a year paid evenly until then.
constexpr double at_the_end = 1 / (1.1 * 1.1 * 1.1);
double three_years() { return (1 - at_the_end) / std::log(1.1); }

// Flopcast's defaults: 2% a year in spares, $240,000 an engineer and $0.10 a kWh.
double present_cost_of_owning(double capex, double resale_share, double engineers, double kw, double yearly_rent = 0) {
  const double yearly = 0.02 * capex + 240'000 * engineers + 0.1 * kw * hours_a_year + yearly_rent;
  return capex * (1 - resale_share * at_the_end) + yearly * three_years();
}

void check_45_days(const Printed& printed) {
  const Value &designs = value_at(printed.at(0), "designs"), &best = value_at(designs, "0");
  CHECK(&best == &item_with_least(designs, "present_cost_usd"));
  // A cluster that finished a fifth early would be larger than it need be.
  CHECK(number_at(best, "days_p90") <= 45);
  CHECK(number_at(best, "days_p90") > 0.8 * 45);
  // Nine runs in ten need room for the step's error: 15% on an H100, and 30% on a GPU that few have measured.
  const double h100s = days_to_train(2e12, published::llama_70b_rate, 1) / 45;
  CHECK(number_at(item_with(designs, "gpu", "h100-sxm"), "gpus") == Approx(1.15 * h100s).epsilon(0.2));
  // The newer GPUs do twice the work for at most 1.6 times the price.
  CHECK(number_at(best, "gpus") == Approx(1.3 * h100s / published::b200_speedup).epsilon(0.25));
  CHECK(number_at(best, "capex_usd") < cluster_usd(h100s, published::h100_server_usd));
}

void check_one_megawatt(const Printed& printed) {
  // Each GPU has three switch ports. Storage and the other networks take a few percent more.
  const double node_kw = published::b200_node_kw + 8 * 3 * published::switch_kw / 64;
  CHECK(number_at(printed.at(0), "designs.0.gpus") == Approx(8 * 1000 / node_kw).epsilon(0.08));
  CHECK(number_at(printed.at(0), "designs.0.peak_kw") <= 1000);
  CHECK(number_at(printed.at(0), "designs.0.peak_kw") > 1000 - 3 * node_kw);
}

void check_eight_million(const Printed& printed) {
  const Value &designs = value_at(printed.at(0), "designs"), &best = value_at(designs, "0");
  for (const Value& design : designs.items()) {
    CHECK(number_at(design, "capex_usd") <= 8e6);
    CHECK(number_at(best, "days_p90") <= 1.005 * number_at(design, "days_p90"));
  }
  CHECK(number_at(best, "capex_usd") > 0.85 * 8e6);
  const double h100s = 8e6 / cluster_usd(1, published::h100_server_usd);
  const double h100_days = days_to_train(500e9, published::llama_70b_rate, h100s);
  CHECK(number_at(item_with(designs, "gpu", "h100-sxm"), "days_p50") == Approx(h100_days).epsilon(0.2));
  // The most FLOPs for the dollar are an MI350X's, at 2.6 times an H100's (Supermicro asks $256,000 for eight).
  CHECK(number_at(best, "days_p50") < h100_days);
  CHECK(number_at(best, "days_p50") > h100_days / 2.6);
}

void check_busy_a100s(const Printed& printed) {
  const Value& cost = value_at(printed.at(0), "cost");
  const double capex = cluster_usd(88, published::a100_server_usd), kw = 11 * 5 * 1.4;  // 5 kW a node, at a PUE of 1.4
  const double owning = present_cost_of_owning(capex, 0.05, 1, kw);  // by 2030 the A100 is ten years old
  CHECK(number_at(cost, "options.buy.present_cost_usd") == Approx(owning).epsilon(0.2));
  // Lambda, Crusoe, Together and CoreWeave asked $2.06 to $2.70 in 2026, and RunPod $1.39.
  const double price = number_at(cost, "options.on_demand.price_usd_per_gpu_hour");
  CHECK(price == Approx(2.05).margin(0.66));
  CHECK(number_at(cost, "buying_against.on_demand.npv_usd") > 0);
  const double half_an_engineer = 120'000 * three_years();  // whom renting needs too
  CHECK(number_at(cost, "buying_against.on_demand.break_even_utilization") ==
        Approx((owning - half_an_engineer) / (price * 88 * hours_a_year * three_years())).epsilon(0.25));
}

void check_buy_or_rent(const Printed& printed) {
  const Value& cost = value_at(printed.at(0), "cost");
  const double capex = cluster_usd(512, published::h100_server_usd);
  CHECK(number_at(cost, "capex_usd") == Approx(capex).epsilon(0.15));
  // Specialist clouds asked $3.90 (Crusoe) to $5.54 (Lambda's clusters) in October 2026.
  const double price = number_at(cost, "options.on_demand.price_usd_per_gpu_hour");
  CHECK(price == Approx(4.72).margin(0.83));
  const double after_tax = 1 - 0.21, yearly_rent = price * 512 * 0.8 * hours_a_year;
  CHECK(number_at(cost, "options.on_demand.present_cost_usd") ==
        Approx(after_tax * yearly_rent * three_years()).epsilon(0.12));
  // Colocation is $195 a month for each kW (CBRE, late 2025), and four months are rented while the order arrives.
  const double kw = 64 * published::h100_node_kw;
  // A dealer has an H100 node at 52% of new in 2026 and 6% three years on.
  const double owning = present_cost_of_owning(capex, 6 / 52.0, 2, kw, 195 * 12 * kw) + yearly_rent / 3;
  CHECK(number_at(cost, "options.buy.present_cost_usd") == Approx(after_tax * owning).epsilon(0.2));
  CHECK(number_at(cost, "buying_against.on_demand.npv_usd") > 0);
  // The lease's 11% is dearer than the default 7% of a loan.
  CHECK(number_at(cost, "options.lease.present_cost_usd") > number_at(cost, "options.buy.present_cost_usd"));
}

void check_suspect_quote(const Printed& printed) {
  const Value& report = printed.at(0);
  for (const char* code : {"quote_price_per_gpu", "quote_missing"})
    CHECK(value_at(item_with(value_at(report, "findings"), "code", code), "severity") != Value("note"));
  // The quote's total and the storage that it lacks: still nowhere near what 32 servers cost.
  CHECK(number_at(report, "cost.capex_usd") > 2'156'400);
  CHECK(number_at(report, "cost.capex_usd") < 0.5 * 32 * published::h100_server_usd);
}

double llama_8b_gpu_hours(double tokens) { return tokens / published::llama_8b_rate / 3600; }

void check_burst(const Printed& printed) {
  const Value& fleet = value_at(printed.at(0), "fleet");
  // GPU-hours a day. All of the work is done somewhere, and only experiments may leave.
  const double retraining = 0.143 * llama_8b_gpu_hours(450e9), experiments = 20 * 16 * 6;
  const double days = number_at(fleet, "span_days"), cloud = number_at(fleet, "cloud_gpu_hours") / days;
  CHECK(number_at(fleet, "utilization") * 192 * 24 + cloud == Approx(retraining + experiments).epsilon(0.12));
  // While retraining holds 128 GPUs, 64 are left for experiments that want 80 on average.
  const double retraining_share = retraining / 128 / 24;
  CHECK(cloud > retraining_share * (80 - 64) * 24);
  CHECK(cloud < retraining_share * experiments);

  const Value& sizes = value_at(fleet, "cluster_sizes");
  for (std::size_t i = 1; i < sizes.items().size(); ++i)
    CHECK(number_at(sizes.items()[i], "cloud_share") < number_at(sizes.items()[i - 1], "cloud_share"));
  // Owning costs about half of renting, so a GPU pays if it is busy half the time: more than retraining's 128, and
  // fewer than its 128 with the experiments' daily peak of 144.
  const double cheapest = number_at(item_with_least(sizes, "present_cost_usd"), "gpus");
  CHECK(cheapest > 128);
  CHECK(cheapest < 128 + 144);
}

void check_research_lab(const Printed& printed) {
  const Value& fleet = value_at(printed.at(0), "fleet");
  // GPU-hours a day, as arrivals x GPUs x hours. The demos' mean is their peak over 1.5; vision grows for three years.
  const double language = 0.25 * llama_8b_gpu_hours(150e9) + 12 * (28 / 3.0) * 4 + 16 / 1.5 * 24;
  const double vision = 5 * 16 * 12 * (std::pow(1.15, 3) - 1) / (3 * std::log(1.15));
  const double robotics = 30 * (7 / 3.0) * 8 + 15 * 3 / 7.0, all = language + vision + robotics;
  CHECK(number_at(fleet, "utilization") == Approx(all / (256 * 24)).epsilon(0.1));
  const double owning = number_at(printed.at(0), "cost.options.buy.present_cost_usd");
  for (const auto& [team, use] : {std::pair{"language", language}, {"vision", vision}, {"robotics", robotics}}) {
    CAPTURE(team);
    CHECK(number_at(item_with(value_at(fleet, "teams"), "name", team), "present_cost_usd") / owning ==
          Approx(use / all).margin(0.05));
  }
  // Large jobs wait for room that small ones do not need.
  const std::vector<Value>& by_size = value_at(fleet, "by_size").items();
  REQUIRE(by_size.size() > 1);
  CHECK(number_at(by_size.back(), "wait_s.mean") > number_at(by_size.front(), "wait_s.mean"));
  // No queue is short with fewer GPUs than the mean demand, or long with twice that.
  CHECK(number_at(fleet, "knee_gpus") > all / 24);
  CHECK(number_at(fleet, "knee_gpus") < 2 * all / 24);
}

void check_european_buyer(const Printed& printed) {
  const Value& cost = value_at(printed.at(0), "cost");
  CHECK(number_at(cost, "quote.total_before_vat") == Approx(10'650'000));
  CHECK(number_at(cost, "quote.total_usd") == Approx(10'650'000 * 1.17));
  // Both payments fall before the first year's end, on the 31st of March.
  const Value& years = value_at(cost, "budget.fiscal_years");
  REQUIRE(years.items().size() == 4);
  CHECK(value_at(years, "0.to") == Value("2027-03-31"));
  CHECK(number_at(years, "0.capex_usd") == Approx(number_at(cost, "capex_usd")));
  double cash = 0;
  for (const Value& quarter : value_at(cost, "budget.quarters").items()) cash += number_at(quarter, "cash_usd");
  CHECK(cash == Approx(number_at(cost, "options.buy.total_usd")));
}

void check_blend(const Printed& printed) {
  const Value &cost = value_at(printed.at(0), "cost"), &reserved = value_at(cost, "options.blended.reserved_gpus");
  CHECK(value_at(cost, "cheapest") == Value("blended"));
  CHECK(number_at(reserved, "2") / number_at(reserved, "0") == Approx(1.35 * 1.35).epsilon(0.02));
  // Between the first year's trough and its peak.
  CHECK(number_at(reserved, "0") > 200 * 0.7 / 1.3);
  CHECK(number_at(reserved, "0") < 200 * 1.35);
  // A long term saves 20% of the price, and gives back some of that by not growing.
  const Value& terms = value_at(printed.at(1), "designs");
  const double saved =
      1 - number_at(terms, "1.cheapest_present_cost_usd") / number_at(terms, "0.cheapest_present_cost_usd");
  CHECK(saved > 0);
  CHECK(saved < 0.2);
}

void check_dcgm_month(const Printed& printed) {
  const Value &report = printed.at(0), &cost = value_at(report, "cost");
  // As the example says it was made up. June 2026 has 22 weekdays.
  const double mean_gpus = (22 * (9 * 15 + 15 * 11) / 24.0 + 8 * 8) / 30;
  CHECK(number_at(report, "fleet.utilization") == Approx(mean_gpus / 16));
  CHECK(number_at(report, "fleet.usage.models.0.busy_gpu_watts") == Approx(0.9 * 580 + 0.1 * 130).epsilon(0.01));
  // Support adds 2% to the rent, and a renter keeps half of the staff.
  const auto renting = [](double usd_an_hour) {
    return (1.02 * usd_an_hour * hours_a_year + 0.125 * 240'000) * three_years();
  };
  CHECK(number_at(cost, "options.on_demand.present_cost_usd") == Approx(renting(3.9 * mean_gpus)).epsilon(0.05));
  // A ninth GPU is wanted 22 days in 30, which is less than the reserved price over the on-demand one. So reserve 8.
  const double blended = renting(3.1 * 8 + 3.9 * (mean_gpus - 8));
  CHECK(number_at(cost, "options.blended.present_cost_usd") == Approx(blended).epsilon(0.05));
  // Colocation is $195 a month for each kW, and three months are rented while the order arrives.
  const double kw = 2 * published::h100_node_kw, wait = 3.9 * mean_gpus * hours_a_year / 4;
  const double owning =
      present_cost_of_owning(cluster_usd(16, published::h100_server_usd), 6 / 52.0, 0.25, kw, 195 * 12 * kw) + wait;
  CHECK(number_at(cost, "options.buy.present_cost_usd") == Approx(owning).epsilon(0.2));
  CHECK(value_at(cost, "cheapest") == Value("blended"));
}

}  // namespace

ExampleChecks buying_examples() {
  return {{"70b-in-45-days", check_45_days},           {"b200-in-one-megawatt", check_one_megawatt},
          {"best-for-8m", check_eight_million},        {"busy-88-a100", check_busy_a100s},
          {"buy-or-rent-512-h100", check_buy_or_rent}, {"buy-or-rent-from-dcgm", check_dcgm_month},
          {"suspect-quote", check_suspect_quote},      {"burst-to-cloud", check_burst},
          {"european-buyer", check_european_buyer},    {"reserve-buy-or-blend", check_blend},
          {"research-lab", check_research_lab}};
}

}  // namespace flopcast::core
