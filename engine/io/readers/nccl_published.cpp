#include "engine/io/readers/nccl_published.hpp"

#include <algorithm>

#include "engine/io/readers/shipped_measurements.hpp"

namespace flopcast::core {

std::shared_ptr<const PublishedSweeps> read_published_sweeps() {
  auto sweeps = std::make_shared<PublishedSweeps>();
  for (const Measurement& curve : shipped_measurements()) {
    const Call* first = curve.data.empty() ? nullptr : std::get_if<Call>(&curve.data.front().probe);
    if (first == nullptr) continue;
    PublishedSweep sweep{curve.id, curve.scenario, first->collective, first->algorithm};
    for (const Datum& datum : curve.data)
      sweep.points.push_back({std::get<Call>(datum.probe).size, Seconds{datum.measured}});
    std::ranges::stable_sort(sweep.points, {}, [](const MeasuredPoint& point) { return point.bytes.base(); });
    sweeps->all.push_back(std::move(sweep));
  }
  return sweeps;
}

}  // namespace flopcast::core
