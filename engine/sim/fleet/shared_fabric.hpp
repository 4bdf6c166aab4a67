#pragma once
#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <vector>
#include "engine/sim/fleet/uplink_tiers.hpp"
#include "models/base/random.hpp"

namespace flopcast::core {

// A job's time, over that on switches that never hold it up.
struct Slowdown {
  double packed = 1;  // alone, on the nodes that suit it best
  double alone = 1;   // on its own nodes
  double shared = 1;  // beside the jobs that run now
};

// The jobs on a pool's uplinks, and how much they slow each other.
//
// A job sends for a share of its time, and jobs do not keep step. So time is cut into equally likely phases, and each
// job sends in a random few of them. In a phase, a transfer is stretched by the load of the fullest uplink that it
// crosses.
class SharedFabric {
 public:
  SharedFabric(const UplinkTiers& tiers, RandomStream random);

  // `id` is a small number, and `traffic` must outlive the fabric. Neighbours are worked out again by `settle`.
  void add(int id, std::span<const int> nodes, const JobTraffic& traffic);
  void remove(int id);
  Slowdown slowdown(int id) const { return jobs_[id].slowdown; }

  bool is_settled() const { return unsettled_.empty(); }
  // Returns the jobs that it has looked at again. On a crowded fabric, some wait for a later call.
  const std::vector<int>& settle();
  // Loads read from links so far.
  std::int64_t effort() const { return effort_; }

 private:
  static constexpr int phases = 64;
  // Whole parts of a link's capacity, so that what is added can be taken off exactly. Every processor has a vector
  // maximum of floats.
  using Load = float;

  struct Link {
    std::array<Load, phases> load{};
    std::vector<int> jobs;
  };
  struct Demand {
    int link = 0;
    Load wanted = 0;
    Load made = 0;  // less, where another link holds it back
  };
  // How ECMP spreads a kind of traffic.
  struct Hashing {
    double flow_load = 0;  // of one flow on one cable; 0 without hashing
    double own_load = 0;   // of all its flows, on their fullest link
    double chance = 0;     // that a flow takes a given cable of its switch
    double flows = 0;      // each counted as it leaves a block and as it enters one
    // Standard deviations above the mean, for the fullest of the cables that its flows take, and of all that they
    // might.
    double fullest_taken = 0, fullest_of_all = 0;
  };
  struct Sender {
    const TrafficKind* kind = nullptr;
    std::vector<Demand> demands;
    Hashing hashing;
    double least_stretch = 1;  // by its own NICs, where a scale-up domain is split
    double stretch_alone = 1, stretch = 1;
    int first_phase = 0, phases_sent = 0;  // in its job's order
    std::array<Load, phases> sends{};      // 1 in those

    double stretch_at(double load) const;
    double hashed_excess(const std::array<Load, phases>& loads, Load own) const;
  };
  struct Job {
    std::vector<Sender> senders;
    std::vector<int> links;
    std::array<std::uint8_t, phases> order{};
    Slowdown slowdown;
    int sweep = 0;  // in which it is to be worked out again, if it is
    bool revisited = false;
    std::int64_t counted = 0;  // the last count of neighbours that took it in
  };

  Sender sender_on(std::span<const int> nodes, const TrafficKind& kind) const;
  double packed_slowdown(int nodes, const JobTraffic& traffic);
  void change_loads(const Job& job, Load sign);
  void unsettle(int id, int sweep);
  void unsettle_neighbours(int id, int sweep);
  int count_neighbours(int id);
  double stretch_now(const Sender& sender);
  bool work_out(int id);

  const UplinkTiers& tiers_;
  RandomStream random_;
  std::vector<int> first_link_;  // by tier
  std::vector<Link> links_;
  std::vector<Job> jobs_;
  std::deque<int> unsettled_;
  std::vector<int> revisited_;
  std::map<std::pair<const JobTraffic*, int>, double> packed_;
  std::int64_t counts_ = 0, effort_ = 0, allowance_ = 0;
};

}  // namespace flopcast::core
