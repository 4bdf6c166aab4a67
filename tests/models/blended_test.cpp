#include <algorithm>
#include <limits>
#include "tests/models/bare_costs.hpp"

namespace flopcast::core {
namespace {

// 100 GPUs at the peak, falling by 1.6 in each fiftieth of the time, with a mean of 60.8.
CostBasis sloping_demand() {
  CostBasis basis = cluster(100, 1e9, 0.608);
  for (int slice = 0; slice < 50; ++slice) basis.term_curve.push_back(100 - 1.6 * slice);
  return basis;
}

}  // namespace

TEST_CASE("blended costs what the best reservation does in a search over all of them", "[finance]") {
  const double reserved = GENERATE(0.05, 1.3, 2.53, 3.9, 4.4), trend = GENERATE(0.0, -0.3),
               prepaid = GENERATE(0.0, 0.5);
  const int term = GENERATE(6, 12, 24);
  const double growth = term == 24 ? 0 : 0.25, rate = 0.1, on_demand = 4;
  CostBasis basis = sloping_demand();
  basis.pools[0].use_by_year = {1 - growth, 1, 1 + growth};
  const CostModel model =
      model_of(basis, {"finance.reserved_usd_per_gpu_hour=" + std::to_string(reserved), "finance.discount_rate=0.1",
                       "finance.rent_trend_per_year=" + std::to_string(trend),
                       "finance.reserved_prepaid_share=" + std::to_string(prepaid),
                       "finance.reserved_term_years=" + std::to_string(term / 12.0)});

  double searched = 0;
  for (int signing = 0; signing < 36; signing += term) {
    double best = std::numeric_limits<double>::max();
    for (int tenths = 0; tenths <= 1300; ++tenths) {
      const double gpus = tenths / 10.0, rent = gpus * month_hours * reserved * std::pow(1 + trend, signing / 12.0);
      double cost = 0;
      for (int month = signing + 1; month <= std::min(36, signing + term); ++month) {
        double peaks = 0;
        for (const double level : basis.term_curve)
          peaks += std::max(0.0, level * basis.pools[0].use_by_year[(month - 1) / 12] - gpus) * month_hours / 50;
        cost += prepaid * rent * std::pow(1 + rate, -signing / 12.0) +
                ((1 - prepaid) * rent + peaks * on_demand * std::pow(1 + trend, (month - 1) / 12.0)) *
                    std::pow(1 + rate, -month / 12.0);
      }
      best = std::min(best, cost);
    }
    searched += best;
  }
  CAPTURE(reserved, trend, prepaid, term);
  CHECK(present_cost(model, Sourcing::blended) == Approx(searched).epsilon(1e-6));
}

TEST_CASE("blended competes for the verdict, and the headline is against it", "[finance]") {
  const CostModel model = model_of(sloping_demand());
  CHECK(cheapest(model) == Sourcing::blended);
  CHECK(chosen(model.ledger, model.verdict.cheaper_rental) == Sourcing::blended);
  CHECK(model.value(model.verdict.npv) == Approx(present_cost(model, Sourcing::blended) - 1e9));
  // At $3 against $4, the 38th slice is the last that is busy for three quarters of the time.
  CHECK(model.ledger.row(*model.blended.reserved_gpus)[1] == Approx(100 - 1.6 * 37));
}

TEST_CASE("with no demand curve, blended is the cheaper of on demand and reserved", "[finance]") {
  CHECK(total_cost(model_of(cluster(8, 1e6, 0.5)), Sourcing::blended) == Approx(8 * 3 * year_hours * 0.5 * 4));
  CHECK(total_cost(model_of(cluster(8, 1e6, 0.9)), Sourcing::blended) == Approx(8 * 3 * year_hours * 3));
}

}  // namespace flopcast::core
