#pragma once
#include <vector>

#include "engine/sim/core/context.hpp"
#include "engine/sim/network/flow_network.hpp"
#include "models/collectives/tuner.hpp"

namespace flopcast::core {

// One flow of each round.
struct Flow {
  Path path;
  double weight = 1;
};

// The flows of a collective, lane by lane. There is a flow for every edge, or one for a whole footprint. Only an
// exact route runs its rounds one by one.
struct Route {
  std::vector<std::vector<Flow>> lanes;
  bool exact = false;
};

Route exact_route(Pattern pattern, std::span<const int> gpus, std::uint64_t communicator, const Topology& topology,
                  Router& router);
Route folded_route(Path path, Pattern pattern, const Bottlenecks& shape);

// The fabric simulation: collectives in flight, and the timers of whoever shares their clock.
class Traffic {
 public:
  struct Wake {
    enum class Kind { timer, transfer, nothing_left } kind;
    int tag;
  };

  Traffic(int links, const Context& context) : context_(context), network_(links) {}

  FineInstant now() const { return events_.now(); }
  // In the flow solver's steps, which are the same on every machine.
  double effort() const { return network_.effort() + effort_of_an_event * static_cast<double>(events_run_); }
  void set_timer(Seconds delay, int tag) { events_.schedule_in(delay, {Event::Kind::timer, tag}); }
  // Both must outlive the transfer.
  void launch(const Route& route, const Transfer& transfer, int tag);
  // Another job's traffic, which never ends.
  void keep_busy(const Route& route, const Transfer& transfer);
  // Runs until a timer fires or a transfer ends.
  Wake next();

 private:
  static constexpr double effort_of_an_event = 10;

  struct Event {
    enum class Kind { timer, latency_over, transfer_over } kind;
    int id;
  };
  struct Lane {
    const std::vector<Flow>* flows;
    int flight, rounds_left, flows_left;
  };
  struct Flight {
    const Route* route;
    const Transfer* transfer;
    int tag, lanes_left;
  };

  void start_flows(int flight);
  void start_round(int lane);
  void start_flow(const Flow& flow, const Transfer& transfer, Bytes volume, int tag);
  void end_flow(int lane);

  const Context& context_;
  FlowNetwork network_;
  EventQueue<FineInstant, Event> events_;
  std::vector<Flight> flights_;
  std::vector<Lane> lanes_;
  std::vector<int> free_flights_, free_lanes_, ended_;
  std::vector<Coefficient> coefficients_;
  std::int64_t events_run_ = 0;
};

}  // namespace flopcast::core
