#include "engine/present/report/link_views.hpp"

#include <fmt/format.h>

#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr double notable_ratio = 1.02;

std::string_view traffic_name(Activity traffic) {
  if (traffic == Activity::tp) return "Tensor";
  if (traffic == Activity::cp) return "Context";
  if (traffic == Activity::ep) return "Expert";
  return traffic == Activity::pp ? "Pipeline" : "Data";
}

std::string cause_of(const BindingLink& link) {
  std::vector<std::string> causes;
  if (link.even_load > notable_ratio) causes.push_back(fmt::format("thin uplinks, {:.2g}x", link.even_load));
  if (link.collisions > notable_ratio) causes.push_back(fmt::format("ECMP collisions, {:.2g}x", link.collisions));
  if (link.neighbours > notable_ratio) causes.push_back(fmt::format("neighbors, {:.2g}x", link.neighbours));
  return joined(causes, "; ");
}

}  // namespace

Table binding_links_table(const std::vector<std::pair<std::string, const StepResult*>>& steps) {
  Table table{"Which links bind",
              {{"Traffic", false}, {"Busiest link", false}, {"Load"}, {"Busy"}, {"Waited"}, {"Why", false}}};
  for (const auto& [name, step] : steps) {
    for (const BindingLink& link : step->links) {
      table.rows.push_back({fmt::format("{}{}{}", name, name.empty() ? "" : ": ", traffic_name(link.traffic)),
                            link.uplink.empty() ? "the NICs" : link.uplink,
                            link.uplink.empty() ? "" : fmt::format("{:.2f}x a NIC", link.load()),
                            percent(link.busy_share, 0), percent(step->breakdown.of(link.traffic) / step->time, 0),
                            cause_of(link)});
    }
  }
  return table;
}

Value binding_links_data(const StepResult& step) {
  return Value::list_of(step.links, [](const BindingLink& link) {
    return Value::object({{"traffic", name_of(link.traffic)},
                          {"link", link.uplink.empty() ? "nics" : link.uplink},
                          {"busy_share", link.busy_share},
                          {"load_over_nic", link.load()},
                          {"collision_factor", link.collisions},
                          {"neighbor_factor", link.neighbours}});
  });
}

}  // namespace flopcast::core
