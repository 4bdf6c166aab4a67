#include "models/floor/cabling.hpp"

#include <algorithm>

namespace flopcast::core {
namespace {

constexpr int longest_listed = stock_metres[stock_metres.size() - 2];

// By whole metres, rounded up. There are too many cables to search for each.
constexpr auto stock_by_metres = [] {
  std::array<std::uint8_t, longest_listed + 2> table{};
  for (int metres = 0, stock = 0; metres < count_of(table); ++metres) {
    if (metres > stock_metres.at(stock)) ++stock;
    table.at(metres) = static_cast<std::uint8_t>(stock);
  }
  return table;
}();

class CableLayer {
 public:
  CableLayer(const Floor& floor, const Network& network, const std::function<void(const Bundle&)>& visit)
      : floor_(floor), network_(network), visit_(visit) {}

  void lay() {
    if (network_.wiring) {
      const bool of_nodes = network_.hosts.empty();
      network_.wiring->for_each(of_nodes ? floor_.nodes() : count_of(network_.hosts),
                                of_nodes ? floor_.topology.nics_per_node() : 1,
                                [this](const Wire& wire) { add(wire); });
    } else {
      add_consoles();
    }
    finish_bundle();
  }

 private:
  [[gnu::always_inline]] void add(const Wire& wire) {
    if (wire.starts_bundle) finish_bundle();
    tier_ = wire.tier;
    const int planes = network_.planes;
    for (int plane = 0; plane < planes; ++plane) {
      const auto on_switch = [&](int number, int port) {
        return Port{network_.first_switch + number * planes + plane, port};
      };
      add(wire.tier > 0            ? on_switch(wire.from, wire.from_port)
          : network_.hosts.empty() ? Port{wire.from, wire.from_port * planes + plane}
                                   : network_.hosts[wire.from],
          on_switch(wire.to, wire.to_port));
    }
  }

  void add_consoles() {
    for (int index = 0; index < network_.switches_per_tier.front(); ++index) {
      const int first = first_host_of(network_, index), after = first_host_of(network_, index + 1);
      for (int host = first; host < after; ++host)
        add(network_.hosts[host], {network_.first_switch + index, host - first});
    }
  }

  [[gnu::always_inline]] void add(Port from, Port to) {
    const double metres = cable_length(floor_.sockets[from.device], floor_.sockets[to.device]) / units::metre;
    LaidCable& cable = cables_.emplace_back();
    cable.from = from;
    cable.to = to;
    cable.stock = stock_by_metres[static_cast<int>(std::min(metres + 1 - 1e-6, longest_listed + 1.0))];
    longest_ = std::max(longest_, cable.stock);
  }

  void finish_bundle() {
    if (cables_.empty()) return;
    const auto reaches = [this](Medium medium) { return stock_metres.at(longest_) * units::metre <= reach_of(medium); };
    const Medium medium = !network_.wiring             ? Medium::twisted_pair
                          : reaches(Medium::copper)    ? Medium::copper
                          : reaches(Medium::multimode) ? Medium::multimode
                                                       : Medium::single_mode;
    visit_({network_, tier_, medium, cables_});
    cables_.clear();
    longest_ = 0;
  }

  const Floor& floor_;
  const Network& network_;
  const std::function<void(const Bundle&)>& visit_;
  std::vector<LaidCable> cables_;
  int tier_ = 0, longest_ = 0;
};

}  // namespace

void for_each_bundle(const Floor& floor, const std::function<void(const Bundle&)>& visit) {
  for (const Network& network : floor.networks) CableLayer(floor, network, visit).lay();
}

}  // namespace flopcast::core
