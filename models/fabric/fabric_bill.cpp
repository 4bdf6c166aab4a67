#include "models/fabric/fabric_bill.hpp"

namespace flopcast::core {

FabricSummary summarize_fabric(const Machine& machine, bool /*storage_network*/) {
  const FabricSpec& fabric = machine.fabric;
  const int nics = machine.nodes() * fabric.nics_per_node, leaves = ceil_div(nics, fabric.switch_ports / 2);
  FabricSummary summary{{leaves, ceil_div(leaves, 2)}, {nics, nics}, nics * fabric.nic_speed / 2};
  const Switch& box = *fabric.switch_model;
  const LinkParts& link = *fabric.link_parts;
  summary.bill = {{BillCategory::nic, "NIC", 1.0 * nics, link.nic_price, link.provenance("nic_usd")},
                  {BillCategory::network_switch, box.name, 1.5 * leaves, box.price, box.provenance("price_usd"),
                   box.power, box.peak_power, box.rack_units},
                  {BillCategory::optics, "Optics", 2.0 * nics, link.short_optics_price,
                   link.provenance("short_optics_usd"), link.optics_power}};
  summary.cost = total(summary.bill, &BillLine::unit_price);
  return summary;
}

}  // namespace flopcast::core
