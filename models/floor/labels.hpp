#pragma once
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "models/fabric/cable_list.hpp"
#include "models/floor/floor.hpp"
#include "models/hardware/pool.hpp"

// What installers and schedulers call the things on a floor.
namespace flopcast::core {

class Labels {
 public:
  // Throws an InputError if the pool's pattern gives two devices one name.
  Labels(const Floor& floor, const Pools& pools, int index);

  const std::vector<std::string>& devices() const { return devices_; }  // as the floor's equipment
  const std::string& pool() const { return pool_; }                     // its partition, flavor and worker group
  // What stands before the names of a further pool's racks and switches, and by default of its nodes.
  const std::string& prefix() const { return prefix_; }
  std::string rack(int number) const;  // "R02-17": the row, and the place in it
  // As it is marked: a switch's cage from 1, and its lane if it has several, such as "p17/2", which no
  // spreadsheet takes for a date; or a host's "nic3".
  std::string port(Port port, NetworkKind network) const;

 private:
  const Floor& floor_;
  std::string pool_, prefix_;
  std::vector<std::string> devices_;
};

// A pool on its floor, with its names. It refers to the pool.
struct InstalledPool {
  InstalledPool(const FloorInput& input, const Pools& pools, int index)
      : pool(*pools[index]), floor(input), labels(floor, pools, index) {}
  InstalledPool(const InstalledPool&) = delete;
  InstalledPool& operator=(const InstalledPool&) = delete;

  const Pool& pool;
  Floor floor;
  Labels labels;

  // Of the nodes from `first` to before `after`, the spares last.
  std::span<const std::string> hosts(int first, int after) const {
    return std::span(labels.devices()).subspan(first, after - first);
  }
  // One plane of the compute fabric, with the spares, under the nodes' own names.
  CableList fabric_plane() const;
};
using InstalledPools = std::vector<std::shared_ptr<const InstalledPool>>;

}  // namespace flopcast::core
