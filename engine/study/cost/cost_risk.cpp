#include <algorithm>
#include <cmath>

#include <numbers>
#include "engine/study/cost/cost_detail.hpp"
#include "models/base/percentile.hpp"
#include "models/base/random.hpp"
#include "models/finance/finance.hpp"

namespace flopcast::core {
namespace {

double triangular(double low, double mode, double high, double uniform) {
  const double width = high - low;
  if (uniform * width < mode - low) return low + std::sqrt(uniform * width * (mode - low));
  return high - std::sqrt((1 - uniform) * width * std::max(0.0, high - mode));
}

}  // namespace

CostRisk study_cost_risk(const CostModel& model, const RiskRanges& ranges, std::uint64_t seed, const Context& context) {
  const int draws = ranges.draws;
  const Ledger& book = model.ledger;
  std::vector<Driver> drivers = model.analysis->drivers;
  std::erase_if(drivers, [&](const Driver& driver) { return driver.input == model.inputs.accounting.years; });
  std::vector<LineId> inputs;
  std::vector<RandomStream> streams;
  for (const Driver& driver : drivers) {
    inputs.push_back(driver.input);
    streams.emplace_back(seed, driver.key);
  }

  const LineId npv = model.verdict.npv;
  Trial trial(book, inputs, {npv}, static_cast<int>(book.value(model.time.horizon_months)));
  RandomStream rent_market(seed, "rent_market");
  std::vector<double> outcomes(draws);
  for (double& outcome : outcomes) {
    context.throw_if_cancelled();
    const double market = rent_market.normal();
    for (std::size_t i = 0; i < drivers.size(); ++i) {
      const Driver& driver = drivers[i];
      const double tie = driver.input == model.inputs.renting.rent_trend_per_year ? 1
                         : driver.input == model.owning.resale_share              ? ranges.rent_resale_correlation
                                                                                  : 0;
      const double normal = tie * market + std::sqrt(1 - tie * tie) * streams[i].normal();
      trial.set(driver.input, triangular(book.value(driver.low), book.value(driver.input), book.value(driver.high),
                                         std::erfc(-normal / std::numbers::sqrt2) / 2));
    }
    trial.run();
    outcome = trial.value(npv);
  }
  std::ranges::sort(outcomes);
  const auto quantile = [&](double share) { return percentile_of(outcomes, share) * units::usd; };
  const auto wins = outcomes.end() - std::ranges::lower_bound(outcomes, 0.0);
  return {draws, static_cast<double>(wins) / draws, quantile(0.1), quantile(0.5), quantile(0.9)};
}

}  // namespace flopcast::core
