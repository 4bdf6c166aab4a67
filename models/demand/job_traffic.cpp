#include "models/demand/job_traffic.hpp"

#include <fmt/format.h>
#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& NetworkProfile::record() {
  using T = NetworkProfile;
  static const Record record = Declare<T>()
                                   .field("all_reduce_share", &T::all_reduce_share,
                                          "Of its time, the share spent on a ring through its nodes.", {.max = 1})
                                   .field("all_to_all_share", &T::all_to_all_share,
                                          "The share spent sending from each node to every other.", {.max = 1});
  return record;
}

void NetworkProfile::finish(Reading& reading) {
  if (all_reduce_share + all_to_all_share <= 1 + 1e-9) return;
  reading.refuse("all_to_all_share", fmt::format("{:g} and an all_reduce_share of {:g} are more than all of the time. "
                                                 "Lower one.",
                                                 all_to_all_share, all_reduce_share));
}

// Straight between the tabulated points, and on past the last.
double TrafficKind::delay_at(double stretch) const {
  double from = 1, before = 0;
  std::size_t i = 0;
  for (; i + 1 < delays.size() && stretch > tabulated_stretches[i]; ++i) {
    from = tabulated_stretches[i];
    before = delays[i];
  }
  return before + (delays[i] - before) * (stretch - from) / (tabulated_stretches[i] - from);
}

double slowdown_by_nics(const NetworkProfile& profile, double stretch) {
  return 1 + (profile.all_reduce_share + profile.all_to_all_share) * (stretch - 1);
}

JobTraffic stated_traffic(const NetworkProfile& profile, Bandwidth node_rate, double stretch) {
  JobTraffic traffic;
  for (const auto& [pattern, share] :
       {std::pair{GroupPattern::ring, profile.all_reduce_share}, {GroupPattern::exchange, profile.all_to_all_share}}) {
    if (share == 0) continue;
    TrafficKind& kind = traffic.emplace_back(
        TrafficKind{pattern, {{{}, node_rate}}, share * stretch / slowdown_by_nics(profile, stretch)});
    for (std::size_t i = 0; i < kind.delays.size(); ++i)
      kind.delays[i] = kind.wire_share * (tabulated_stretches[i] - 1);
  }
  return traffic;
}

}  // namespace flopcast::core
