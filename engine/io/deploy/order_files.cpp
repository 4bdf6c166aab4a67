#include "engine/io/deploy/order_files.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include "engine/io/writers/csv_writer.hpp"
#include "models/floor/cable_order.hpp"

namespace flopcast::core {
namespace {

std::string model_of(const Floor& floor, const Equipment& device) {
  if (device.is_node()) return floor.machine.gpu.server.name;
  return device.kind == EquipmentKind::shelf ? "" : floor.network(device.network).model->name;
}

double in_hundredths(double figure) { return std::round(100 * figure) / 100; }

}  // namespace

std::string bom_csv(const Bill& order) {
  std::string text = "item,category,quantity,unit_price\n";
  for (const BillLine& line : order) {
    // In a quote, facility means the cooling plant.
    const std::string_view category = line.category == BillCategory::facility ? "other" : name_of(line.category);
    text += csv_line(std::array<Value, 4>{line.item, category, line.quantity, Value()});
  }
  return text;
}

std::string racks_csv(const InstalledPool& installed) {
  const Floor& floor = installed.floor;
  const Facility& facility = floor.facility;
  std::vector<int> order(floor.equipment.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int number) {
    const Equipment& device = floor.equipment[number];
    return std::tuple(floor.racks[device.rack].row, floor.racks[device.rack].place, device.lowest_unit);
  });
  std::string text =
      "rack,row,x_m,y_m,unit,height_u,device,kind,model,peak_kw,rack_peak_kw,feeds,circuits_per_feed,breaker_amps\n";
  for (const int number : order) {
    const Equipment& device = floor.equipment[number];
    const Rack& rack = floor.racks[device.rack];
    text += csv_line(std::array<Value, 14>{
        installed.labels.rack(device.rack), rack.row + 1, in_hundredths(rack.x / units::metre),
        in_hundredths(rack.y / units::metre), device.lowest_unit + 1, device.rack_units,
        installed.labels.devices()[number], name_of(device.kind), model_of(floor, device),
        in_hundredths(device.peak_power / units::kilowatt), in_hundredths(rack.peak_power / units::kilowatt),
        facility.feeds, facility.circuits_for(rack.peak_power), facility.breaker / units::ampere});
  }
  return text;
}

// Every name in it is a host name or Flopcast's own, so none needs quoting.
std::string cables_csv(const InstalledPool& installed, bool compute_only) {
  const Floor& floor = installed.floor;
  const Labels& labels = installed.labels;
  std::string text =
      "from,from_port,to,to_port,speed_gbps,medium,length_m,reach_m,network,role,from_rack,from_unit,from_label,to_"
      "rack,to_"
      "unit,to_label\n";
  for_each_bundle(floor, [&](const Bundle& bundle) {
    const NetworkKind network = bundle.network.kind;
    if (compute_only && network != NetworkKind::compute) return;
    // `fabric` has always given the reach in the medium's name, which an installer would take for the length.
    const std::string_view medium = compute_only ? name_of(bundle.medium) : short_name_of(bundle.medium);
    const std::string role = role_of(floor, network, bundle.tier);
    for (const LaidCable& cable : bundle.cables) {
      fmt::format_to(std::back_inserter(text), "{},{},{},{},{:g},\"{}\",{:g},{:g},{},{}",
                     labels.devices()[cable.from.device], cable.from.number, labels.devices()[cable.to.device],
                     cable.to.number, bundle.network.speed / units::gbps, medium, cable.length() / units::metre,
                     reach_of(bundle.medium) / units::metre, name_of(network), role);
      for (const Port& end : {cable.from, cable.to}) {
        const Equipment& device = floor.equipment[end.device];
        fmt::format_to(std::back_inserter(text), ",{},{},{}", labels.rack(device.rack), device.lowest_unit + 1,
                       labels.port(end, network));
      }
      text += '\n';
    }
  });
  return text;
}

}  // namespace flopcast::core
