#include "engine/sim/network/traffic.hpp"

#include <utility>

namespace flopcast::core {
namespace {

template <class T>
int store(std::vector<T>& pool, std::vector<int>& free, const T& item) {
  if (free.empty()) {
    pool.push_back(item);
    return count_of(pool) - 1;
  }
  const int id = free.back();
  free.pop_back();
  pool[id] = item;
  return id;
}

}  // namespace

// A sender has only so much in flight, however many peers it has, so links are shared fairly among senders: the flows
// of one weigh as much together as those of another.
Route exact_route(Pattern pattern, std::span<const int> gpus, std::uint64_t communicator, const Topology& topology,
                  Router& router) {
  Route result{.exact = true};
  const double weight = 1 / sender_share(pattern, shape_of(topology, gpus));
  for_each_edge(pattern, topology, gpus, [&](const Edge& edge) {
    route(edge, pattern, communicator, router);
    if (edge.lane >= count_of(result.lanes)) result.lanes.resize(edge.lane + 1);
    result.lanes[edge.lane].push_back({path_of(router.take(), topology), weight});
  });
  std::erase_if(result.lanes, [](const std::vector<Flow>& lane) { return lane.empty(); });
  return result;
}

Route folded_route(Path path, Pattern pattern, const Bottlenecks& shape) {
  if (path.empty()) return {};
  return {{{Flow{std::move(path), 1 / sender_share(pattern, shape)}}}};
}

void Traffic::launch(const Route& route, const Transfer& transfer, int tag) {
  const int flight = store(flights_, free_flights_, {&route, &transfer, tag, count_of(route.lanes)});
  events_.schedule_in(transfer.latency,
                      {route.lanes.empty() ? Event::Kind::transfer_over : Event::Kind::latency_over, flight});
}

void Traffic::keep_busy(const Route& route, const Transfer& transfer) {
  for (const std::vector<Flow>& lane : route.lanes) {
    for (const Flow& flow : lane) start_flow(flow, transfer, std::numeric_limits<double>::infinity() * units::byte, -1);
  }
}

void Traffic::start_flows(int flight) {
  const Route& route = *flights_[flight].route;
  const int rounds = route.exact ? flights_[flight].transfer->rounds : 1;
  for (const std::vector<Flow>& flows : route.lanes)
    start_round(store(lanes_, free_lanes_, {&flows, flight, rounds, 0}));
}

void Traffic::start_round(int id) {
  Lane& lane = lanes_[id];
  const Flight& flight = flights_[lane.flight];
  const Bytes slice = flight.transfer->volume / (flight.route->exact ? flight.transfer->rounds : 1);
  --lane.rounds_left;
  lane.flows_left = count_of(*lane.flows);
  for (const Flow& flow : *lane.flows) start_flow(flow, *flight.transfer, slice, id);
}

void Traffic::start_flow(const Flow& flow, const Transfer& transfer, Bytes volume, int tag) {
  coefficients_.clear();
  for (const LinkUse& use : flow.path)
    coefficients_.push_back({use.link, use.time.base() / transfer.efficiency.of(use.kind)});
  FlowSpec spec{.work = volume.base(), .weight = flow.weight, .tag = tag};
  if (transfer.pace > SecondsPerByte{}) spec.cap = 1 / transfer.pace.base();
  network_.start(now(), spec, coefficients_);
}

void Traffic::end_flow(int id) {
  Lane& lane = lanes_[id];
  if (--lane.flows_left > 0) return;
  if (lane.rounds_left > 0) return start_round(id);
  free_lanes_.push_back(id);
  if (--flights_[lane.flight].lanes_left == 0) events_.schedule(now(), {Event::Kind::transfer_over, lane.flight});
}

Traffic::Wake Traffic::next() {
  for (;;) {
    context_.throw_if_cancelled();
    // Everything due now goes first, so that one solve serves it all.
    if (events_.next_time() > now()) {
      const FineInstant completion = network_.next_completion();
      if (std::min(completion, events_.next_time()) == FineInstant::never()) return {Wake::Kind::nothing_left, 0};
      if (completion < events_.next_time()) {
        events_.advance_to(completion);
        ended_.clear();
        network_.complete(completion, ended_);
        for (const int lane : ended_) end_flow(lane);
        continue;
      }
    }
    const Event event = events_.pop();
    ++events_run_;
    if (event.kind == Event::Kind::timer) return {Wake::Kind::timer, event.id};
    if (event.kind == Event::Kind::transfer_over) {
      free_flights_.push_back(event.id);
      return {Wake::Kind::transfer, flights_[event.id].tag};
    }
    start_flows(event.id);
  }
}

}  // namespace flopcast::core
