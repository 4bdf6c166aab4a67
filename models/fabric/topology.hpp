#pragma once
#include <array>
#include <stdexcept>
#include <string>
#include <unordered_map>

#include "models/fabric/switch_network.hpp"

namespace flopcast::core {

// One direction of a cable or of a GPU's scale-up links. Under adaptive routing a block's uplinks are one link.
using LinkId = int;

enum class LinkKind { scale_up, host, nic, uplink };
inline constexpr std::size_t link_kinds = 4;

template <class T>
struct ByLinkKind : std::array<T, link_kinds> {
  T& of(LinkKind kind) { return (*this)[index_of(kind)]; }
  const T& of(LinkKind kind) const { return (*this)[index_of(kind)]; }
};

// The faults leave the job without a GPU or a path that it needs.
struct Partitioned : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Every link of a machine, with dense ids and its faults laid over them.
class Topology {
 public:
  // Throws an InputError for a shape that cannot be built or a fault that names no part.
  explicit Topology(const TopologySpec& spec);
  explicit Topology(const Machine& machine) : Topology(topology_spec(machine)) {}

  const SwitchNetwork& switches() const { return *switches_; }
  int gpus() const { return gpus_; }
  int nodes() const { return ceil_div(gpus_, gpus_per_node_); }
  int gpus_per_node() const { return gpus_per_node_; }
  int nics_per_node() const { return nics_per_node_; }
  int domain_of(int gpu) const { return gpu / domain_size_; }
  bool is_mesh() const { return mesh_; }
  bool hashes() const { return hashes_; }
  bool relays_to_rail() const { return relays_; }
  int queue_pairs() const { return queue_pairs_; }
  bool has_faults() const { return !speed_.empty(); }
  bool has_host_limit() const { return host_limit_ > Bandwidth{}; }

  int link_count() const { return first_of_level_.back(); }
  LinkId scale_up_link(int gpu, bool outward) const { return 2 * gpu + (outward ? 0 : 1); }
  LinkId mesh_link(int from, int to) const { return from * domain_size_ + to % domain_size_; }
  LinkId host_link(int node) const { return first_host_ + node; }
  LinkId nic_link(int node, int nic, bool outward) const {
    return first_nic_ + 2 * (node * nics_per_node_ + nic) + (outward ? 0 : 1);
  }
  LinkId switch_link(Crossing crossing) const;

  LinkKind kind_of(LinkId link) const;
  Bandwidth capacity(LinkId link) const;
  bool is_dead(LinkId link) const { return has_faults() && speed_of(link) <= 0; }
  // The share of its speed that a link, or one cable, has left.
  double speed_of(LinkId link) const;
  double speed_of(Uplink uplink) const;
  std::string name_of(LinkId link) const;
  Crossing crossing_of(LinkId link) const;

 private:
  void apply(const Fault& fault, const std::string& key);
  void slow_nic(int node, int nic, double speed);
  void slow_cable(Uplink uplink, double speed);
  void slow_switch(SwitchId id, double speed);
  std::int64_t cable_number(Uplink uplink) const;

  std::unique_ptr<SwitchNetwork> switches_;
  int gpus_, gpus_per_node_, nics_per_node_, domain_size_, queue_pairs_;
  bool mesh_, hashes_, relays_;
  Bandwidth scale_up_speed_, nic_speed_, host_limit_;
  LinkId first_host_ = 0, first_nic_ = 0;
  std::vector<LinkId> first_of_level_;
  std::unordered_map<LinkId, double> speed_;  // of faulty links only
  std::unordered_map<std::int64_t, double> cable_speed_;
};

}  // namespace flopcast::core
