#include <algorithm>

#include "engine/sim/network/flow_network.hpp"
#include "models/base/numbers.hpp"
#include "models/base/random.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::core {
namespace {

struct TestFlow {
  double start;
  FlowSpec spec;
  std::vector<Coefficient> path;
};

// Flows come in order of start.
std::vector<double> finish_times(int links, std::vector<TestFlow> flows) {
  FlowNetwork network(links);
  std::vector<double> finish(flows.size());
  for (int next = 0;;) {
    const FineInstant arrival =
        next < count_of(flows) ? FineInstant{}.after(flows[next].start * units::second) : FineInstant::never();
    const FineInstant completion = network.next_completion();
    if (std::min(arrival, completion) == FineInstant::never()) return finish;
    if (arrival <= completion) {
      flows[next].spec.tag = next;
      network.start(arrival, flows[next].spec, flows[next].path);
      ++next;
      continue;
    }
    std::vector<int> ended;
    network.complete(completion, ended);
    for (const int tag : ended) finish[tag] = completion.since_start() / units::second;
  }
}

// The textbook method: raise all open flows together, and stop those on a link that fills.
std::vector<double> water_filled(int links, const std::vector<TestFlow>& flows, std::vector<bool> open) {
  std::vector<double> rates(flows.size()), room(links, 1);
  while (std::ranges::count(open, true) > 0) {
    std::vector<double> demand(links);
    double rise = 1e30;
    for (std::size_t f = 0; f < flows.size(); ++f) {
      if (!open[f]) continue;
      rise = std::min(rise, (flows[f].spec.cap - rates[f]) / flows[f].spec.weight);
      for (const auto [link, value] : flows[f].path) demand[link] += value * flows[f].spec.weight;
    }
    for (int link = 0; link < links; ++link) rise = demand[link] > 0 ? std::min(rise, room[link] / demand[link]) : rise;
    for (int link = 0; link < links; ++link) room[link] -= rise * demand[link];
    for (std::size_t f = 0; f < flows.size(); ++f) {
      if (!open[f]) continue;
      rates[f] += rise * flows[f].spec.weight;
      open[f] = rates[f] < flows[f].spec.cap - 1e-12 &&
                std::ranges::all_of(flows[f].path, [&](Coefficient use) { return room[use.link] > 1e-12; });
    }
  }
  return rates;
}

std::vector<double> finish_times_from_scratch(int links, std::vector<TestFlow> flows) {
  std::vector<double> finish(flows.size());
  for (double now = 0; std::ranges::count(finish, 0.0) > 0;) {
    std::vector<bool> active(flows.size());
    for (std::size_t f = 0; f < flows.size(); ++f) active[f] = flows[f].start <= now + 1e-12 && finish[f] == 0;
    const std::vector<double> rates = water_filled(links, flows, active);
    double step = 1e30;
    for (std::size_t f = 0; f < flows.size(); ++f) {
      if (finish[f] == 0) step = std::min(step, active[f] ? flows[f].spec.work / rates[f] : flows[f].start - now);
    }
    now += step;
    for (std::size_t f = 0; f < flows.size(); ++f) {
      flows[f].spec.work -= rates[f] * step;
      if (active[f] && flows[f].spec.work < 1e-10) finish[f] = now;
    }
  }
  return finish;
}

TEST_CASE("events come in order of time, then of scheduling", "[kernel]") {
  EventQueue<FineInstant, char> events;
  for (const auto& [seconds, name] : {std::pair{3.0, 'd'}, {1.0, 'a'}, {2.0, 'b'}, {2.0, 'c'}})
    events.schedule_in(seconds * units::second, name);
  std::string order;
  while (!events.empty()) order += events.pop();
  CHECK(order == "abcd");
  CHECK(events.now().ticks == 3'000'000'000'000);
}

TEST_CASE("long gaps cost one event, and the clock saturates instead of wrapping", "[kernel]") {
  EventQueue<CoarseInstant, int> events;
  events.schedule_in(3 * units::year, 1);
  CHECK(events.pop() == 1);
  CHECK(events.now().since_start() == 3 * units::year);
  CHECK(FineInstant{}.after(3 * units::year) == FineInstant::never());
  CHECK(finish_times(1, {{0, {.work = 5000}, {{0, 1}}}})[0] == Approx(5000));
}

TEST_CASE("a flow held elsewhere leaves its share to the others", "[flows]") {
  // Link 0 carries 10 a second and link 1 carries 2. The long flow gets 1, like its neighbour on link 1, so the
  // flow on link 0 gets 9.
  const auto finish = finish_times(
      2, {{0, {.work = 10}, {{0, 0.1}, {1, 0.5}}}, {0, {.work = 9}, {{0, 0.1}}}, {0, {.work = 2}, {{1, 0.5}}}});
  CHECK(finish[1] == Approx(1));
  CHECK(finish[2] == Approx(2));
  CHECK(finish[0] == Approx(2 + 8.0 / 2));
}

TEST_CASE("weights divide a link, and a cap hands back what it cannot use", "[flows]") {
  CHECK(finish_times(1, {{0, {.work = 3, .weight = 3}, {{0, 1}}}, {0, {.work = 9}, {{0, 1}}}})[0] == Approx(4));
  CHECK(finish_times(1, {{0, {.work = 9}, {{0, 1}}}, {0, {.work = 9, .cap = 0.1}, {{0, 1}}}})[0] == Approx(10));
}

TEST_CASE("solving only what changed gives the times of solving everything", "[flows]") {
  for (int seed = 0; seed < 30; ++seed) {
    RandomStream random(seed, "flows");
    std::vector<TestFlow> flows;
    for (double start = 0; flows.size() < 40; start += random.below(3) == 0 ? random.uniform() : 0) {
      TestFlow flow{
          start,
          {.work = 0.1 + random.uniform(), .weight = 1.0 + random.below(3), .cap = random.below(4) == 0 ? 0.2 : 1e9}};
      for (int link = random.below(12); link < 12; link += 1 + random.below(12))
        flow.path.push_back({link, 0.5 + random.below(3)});
      flows.push_back(flow);
    }
    const std::vector<double> ours = finish_times(12, flows), expected = finish_times_from_scratch(12, flows);
    for (std::size_t f = 0; f < flows.size(); ++f) CHECK(ours[f] == Approx(expected[f]).epsilon(1e-6));
  }
}

}  // namespace
}  // namespace flopcast::core
