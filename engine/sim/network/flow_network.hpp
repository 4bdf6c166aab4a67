#pragma once
#include <limits>
#include <span>
#include <vector>

#include "engine/sim/core/event_queue.hpp"

namespace flopcast::core {

// A flow's use of a link: at rate r it takes r x coefficient of the link, whose capacity is 1.
struct Coefficient {
  int link = 0;
  double value = 0;
};

struct FlowSpec {
  double work = 0;    // may be infinite
  double weight = 1;  // flows that share a bottleneck get rates in this proportion
  double cap = std::numeric_limits<double>::infinity();
  int tag = 0;
};

// Flows that share links max-min fairly. It knows nothing of what they carry. Starts and ends only mark what changed;
// the next question about time solves once, and only for the flows that those changes can reach.
class FlowNetwork {
 public:
  explicit FlowNetwork(int links) : links_(links) {}

  void start(FineInstant now, const FlowSpec& spec, std::span<const Coefficient> path);
  FineInstant next_completion();
  // Ends every flow that is done at `now`, which is the next completion, and gives their tags.
  void complete(FineInstant now, std::vector<int>& tags);

  // Visits to flows on links so far: a measure of work that is the same on every machine.
  double effort() const { return static_cast<double>(visits_); }

 private:
  struct Hop {
    int link, place;  // place in the link's list
    double demand;    // coefficient x weight
  };
  struct Flow {
    std::vector<Hop> hops;
    double work = 0, weight = 1, cap_level = 0;
    FineInstant since;
    int tag = 0, place = 0;
  };
  // Apart from the rest of a flow, because the solver reads these for every user of a link.
  struct Share {
    double level = 0;  // rate over weight
    enum class State : char { settled, open, frozen } state = State::settled;
  };
  struct User {
    int flow, hop;
    double demand;
  };
  struct Link {
    std::vector<User> users;
    double room = 1, demand = 0;
    int open = 0;
    bool reached = false;
  };
  struct Bottleneck {
    double level;
    int id;  // a link, or for a flow's own cap the flow's complement
    bool operator<(const Bottleneck& other) const { return level > other.level; }
  };

  void reach(int link);
  void remove(int flow);
  void solve();
  void open_reachable_flows();
  void freeze(int flow, double level);

  std::vector<Link> links_;
  std::vector<Flow> flows_;
  std::vector<Share> shares_;
  std::vector<int> free_, active_;
  std::vector<FineInstant> finish_;  // of active_, in its order
  std::vector<int> reached_, opened_;
  std::vector<Bottleneck> bottlenecks_;
  double lowest_changed_ = std::numeric_limits<double>::infinity();
  FineInstant changed_at_, next_ = FineInstant::never();
  bool changed_ = false;
  std::size_t visits_ = 0;
};

}  // namespace flopcast::core
