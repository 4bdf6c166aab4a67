#pragma once
#include <array>
#include <string>
#include <vector>

#include "models/base/bill.hpp"
#include "models/floor/cabling.hpp"

namespace flopcast::core {

// The cables of one medium in one network, or in one tier of the compute fabric, and their optics.
struct CableOrder {
  NetworkKind network = NetworkKind::compute;
  int tier = 0;
  Medium medium = Medium::copper;
  std::string role;  // "leaf to spine", "storage"
  Bandwidth speed;
  std::array<int, stock_metres.size()> by_length{};

  struct Transceivers {
    int count = 0, links = 1;  // that each carries
  };
  Transceivers in_switches, in_hosts;

  Usd cable_price, optic_price;  // an optic is one end of one link
  UsdPerMetre price_by_length;
  Watts optic_power;
  Provenance price_source;

  int cables() const;
  int longer_than(Metres length) const;
  Metres longest() const;
  // All of it, as so many links at their mean price.
  BillLine bill_line() const;
  // As a vendor sells it: cables by length, and transceivers.
  Bill itemized() const;
};

std::vector<CableOrder> cable_orders(const Floor& floor);

// What a tier's cables are for, in bills and cable lists.
std::string role_of(const Floor& floor, NetworkKind network, int tier);
BillCategory category_of(NetworkKind network, BillCategory if_compute);

}  // namespace flopcast::core
