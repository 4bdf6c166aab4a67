#include "engine/present/report/latency_charts.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/study/serving/serving_study.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

// Beyond this ratio, a linear axis would flatten the lighter loads.
constexpr double widest_linear_latencies = 20;

Chart latency_chart(const Serving& serving, const ServingResult& result, const char* name,
                    Seconds LatencyPoint::* latency, Seconds own, std::optional<Seconds> target) {
  const std::string measure = fmt::format("{} at p{:g}", name, serving.percentile);
  Chart chart{fmt::format("Throughput against {}", name),
              ChartKind::line,
              {"Output tokens a second"},
              {measure, NumberStyle::seconds}};
  Series& series = chart.series.emplace_back(Series{});
  Seconds least = own, most = std::max(own, target.value_or(own));
  for (const LatencyPoint& point : result.latency_curve) {
    series.points.push_back({point.output_token_rate * units::second, point.*latency / units::second,
                             point.offered ? rounded(*point.offered * units::second) + " requests a second"
                                           : with_commas(point.clients) + " at once"});
    least = std::min(least, point.*latency);
    most = std::max(most, point.*latency);
  }
  chart.y.logarithmic = most > widest_linear_latencies * least;
  chart.marks.push_back({result.outcome.output_token_rate * units::second, own / units::second,
                         result.outcome.overloaded ? "This service, overloaded" : "This service"});
  if (target) chart.limits.push_back({*target / units::second, "Target: " + readable(*target)});
  return chart;
}

}  // namespace

void add_latency_charts(const Serving& serving, const ServingResult& result, Page& page) {
  if (result.latency_curve.size() < 2) return;
  const ServingOutcome& own = result.outcome;
  page.blocks.emplace_back(
      latency_chart(serving, result, "TTFT", &LatencyPoint::ttft, own.ttft.at_percentile, serving.max_ttft));
  if (own.tpot.at_percentile > Seconds{}) {  // replies of one token have none
    page.blocks.emplace_back(
        latency_chart(serving, result, "TPOT", &LatencyPoint::tpot, own.tpot.at_percentile, serving.max_tpot));
  }
  if (!std::ranges::is_sorted(result.latency_curve, {}, &LatencyPoint::ttft)) {
    page.blocks.emplace_back(
        Paragraph{"Each point is a load test of its own, whose slowest first tokens come in a few bursts. So the tail "
                  "of TTFT is noisy, and can dip as the load rises. Another seed shows by how much."});
  }
}

}  // namespace flopcast::core
