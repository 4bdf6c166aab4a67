#include "engine/sim/step/binding_links.hpp"

#include <algorithm>
#include <map>

namespace flopcast::core {
namespace {

// `volume` is a step's, in the stage that sends the most.
BindingLink link_of(CommunicatorRoutes& routes, CommunicatorRoutes::Use use, Bytes volume, Seconds step) {
  const Bottlenecks& found = routes.bottlenecks(use.first, use.second);
  const SecondsPerByte nic = found.busiest.of(LinkKind::nic), uplink = found.busiest.of(LinkKind::uplink);
  const Activity traffic = activity_of(use.first);
  if (const auto crowded = routes.most_shared(use); crowded && crowded->shared > std::max(nic, uplink)) {
    return {traffic, routes.topology().name_of(crowded->link), volume * crowded->alone / step, crowded->alone / nic,
            1,       crowded->shared / crowded->alone};
  }
  if (!found.uplinks_bind()) return {traffic, "", volume * nic / step};
  return {traffic, routes.topology().name_of(found.busiest_uplink), volume * uplink / step, found.even_uplink / nic,
          uplink / found.even_uplink};
}

}  // namespace

std::vector<BindingLink> binding_links(const StepProgram& programs, int micro_batches, CommunicatorRoutes& routes,
                                       Seconds step) {
  std::map<CommunicatorRoutes::Use, Bytes> most_sent;
  for (int stage = 0; stage < count_of(programs.stages); ++stage) {
    for (const auto& [use, volume] : volumes_sent(programs, stage, micro_batches))
      most_sent[use] = std::max(most_sent[use], volume);
  }
  std::vector<BindingLink> links;
  for (const auto& [use, volume] : most_sent) {
    if (volume == Bytes{} || routes.shape(use.first).domains == 1) continue;
    const BindingLink link = link_of(routes, use, volume, step);
    const auto same = std::ranges::find(links, link.traffic, &BindingLink::traffic);
    if (same == links.end()) {
      links.push_back(link);
    } else if (link.busy_share > same->busy_share) {
      *same = link;
    }
  }
  return links;
}

}  // namespace flopcast::core
