#pragma once
#include <map>
#include <span>
#include <vector>

#include "models/fabric/topology.hpp"

namespace flopcast::core {

// Bytes on a link for each byte of a message.
struct LinkLoad {
  LinkId link = 0;
  double load = 0;
};

// Adds traffic up, link by link. It is as large as the topology, so make one and use it many times.
class Router {
 public:
  explicit Router(const Topology& topology);

  // Sends between two GPUs. `hash` names the connection, and `uniform` says that it is one of an exchange among all,
  // which needs no detours. Returns the switches passed. Throws Partitioned.
  int send(int from, int to, double load, std::uint64_t hash, bool uniform = false);
  // Traffic that a reducing switch turns round.
  void send_to_scale_up_switch(int gpu, double load);
  void send_to_leaf(int gpu, double load);
  // What every GPU sends to each other one, counted by the GPUs under each switch rather than pair by pair.
  void exchange(std::span<const int> gpus, double load);

  // Everything since the last call. Exchanges under ECMP are dealt onto cables by a draw from `seed`.
  std::vector<LinkLoad> take(std::uint64_t seed = 0);

 private:
  struct Endpoint {
    int node, nic, domain;
    double sends, receives;
  };
  struct Bundle {
    double load = 0, flows = 0;
  };

  void add(LinkId link, double load);
  void add_nic(int node, int nic, bool outward, double load);
  void cross_domain(int from, int to, double load);
  int cross_switches(int from_leaf, int to_leaf, double load, std::uint64_t hash, bool uniform);
  int live_nic(int node, int nic) const;
  int relay_for(int from, int local_index) const;
  int nic_for(int gpu, int stripe) const;
  void exchange_in_domain(std::span<const int> members, double load);
  void exchange_between(std::span<const Endpoint> endpoints, double load);
  void deal(Crossing first_cable, const Bundle& bundle, std::uint64_t seed);

  const Topology& topology_;
  int stripes_;
  std::vector<double> loads_;
  std::vector<LinkId> touched_;
  std::vector<Crossing> path_;
  std::map<LinkId, Bundle> bundles_;
};

// Splits GPUs into runs that share a scale-up domain.
std::vector<std::span<const int>> by_domain(const Topology& topology, std::span<const int> gpus);

}  // namespace flopcast::core
