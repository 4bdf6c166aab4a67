// The flow engine beside SimGrid's, on the same two-tier fabric and the same flows.
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include <simgrid/s4u.hpp>
#include <vector>

#include "bench/stopwatch.hpp"
#include "engine/sim/network/flow_network.hpp"
#include "models/base/numbers.hpp"
#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

constexpr int hosts_per_leaf = 16, spines = 8;  // 2:1
constexpr Bandwidth link_speed = 400 * units::gbps;

struct Message {
  int from, to;
  Bytes size;
};

// Every round sends all the messages, and waits for the last.
struct Workload {
  const char* name;
  int hosts, rounds;
  std::vector<Message> messages;
  double least_speedup;

  int links() const { return 2 * hosts + 2 * hosts / hosts_per_leaf * spines; }
  std::vector<int> path(const Message& message) const {
    const int from_leaf = message.from / hosts_per_leaf, to_leaf = message.to / hosts_per_leaf;
    if (from_leaf == to_leaf) return {2 * message.from, 2 * message.to + 1};
    const int spine = (message.from + message.to) % spines;
    return {2 * message.from, 2 * (hosts + from_leaf * spines + spine), 2 * (hosts + to_leaf * spines + spine) + 1,
            2 * message.to + 1};
  }
};

struct Outcome {
  std::vector<double> finish_s;  // of each message in the last round
  double cpu_s = 0;
};

Workload ring(int hosts) {
  Workload ring{"ring all_reduce, 1,024 ranks", hosts, 2 * (hosts - 1), {}, 10};
  for (int host = 0; host < hosts; ++host) ring.messages.push_back({host, (host + 1) % hosts, units::gib / hosts});
  return ring;
}

Workload all_to_all(const char* name, int hosts, bool uniform, double least_speedup) {
  Workload exchange{name, hosts, 1, {}, least_speedup};
  RandomStream random(1, "sizes");
  for (int from = 0; from < hosts; ++from) {
    for (int to = 0; to < hosts; ++to) {
      if (from != to)
        exchange.messages.push_back({from, to, std::round(uniform ? 4e6 : 1e6 + 3e7 * random.uniform()) * units::byte});
    }
  }
  return exchange;
}

Outcome run_flopcast(const Workload& workload) {
  std::vector<std::vector<Coefficient>> paths;
  for (const Message& message : workload.messages) {
    paths.emplace_back();
    for (const int link : workload.path(message)) paths.back().push_back({link, 1 / link_speed.base()});
  }
  Outcome outcome{std::vector<double>(paths.size())};
  const Stopwatch watch;
  FlowNetwork network(workload.links());
  FineInstant now;
  std::vector<int> ended;
  for (int round = 0; round < workload.rounds; ++round) {
    for (int i = 0; i < count_of(paths); ++i)
      network.start(now, {.work = workload.messages[i].size.base(), .tag = i}, paths[i]);
    while (network.next_completion() != FineInstant::never()) {
      now = network.next_completion();
      ended.clear();
      network.complete(now, ended);
      for (const int i : ended) outcome.finish_s[i] = now.since_start() / units::second;
    }
  }
  outcome.cpu_s = watch.cpu();
  return outcome;
}

Outcome run_simgrid(const Workload& workload) {
  namespace s4u = simgrid::s4u;
  s4u::Engine engine("bench");
  xbt_log_control_set("root.thresh:critical");
  for (const char* setting : {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0",
                              "maxmin/precision:1e-9", "surf/precision:1e-12"})
    s4u::Engine::set_config(setting);
  s4u::NetZone* zone = s4u::create_full_zone("fabric");
  std::vector<s4u::Host*> hosts(workload.hosts);
  std::vector<s4u::Link*> links(workload.links());
  for (int i = 0; i < count_of(hosts); ++i) hosts[i] = zone->create_host(fmt::format("host{}", i), 1e9)->seal();
  for (int i = 0; i < count_of(links); ++i)
    links[i] = zone->create_link(fmt::format("link{}", i), link_speed.base())->seal();
  for (const Message& message : workload.messages) {
    std::vector<s4u::LinkInRoute> route;
    for (const int link : workload.path(message)) route.emplace_back(links[link]);
    zone->add_route(hosts[message.from]->get_netpoint(), hosts[message.to]->get_netpoint(), nullptr, nullptr, route,
                    false);
  }
  zone->seal();

  Outcome outcome{std::vector<double>(workload.messages.size())};
  const Stopwatch watch;
  s4u::Actor::create("driver", hosts.front(), [&] {
    for (int round = 0; round < workload.rounds; ++round) {
      std::vector<s4u::CommPtr> sends;
      sends.reserve(workload.messages.size());
      for (const Message& message : workload.messages) {
        sends.push_back(s4u::Comm::sendto_async(hosts[message.from], hosts[message.to],
                                                static_cast<std::uint64_t>(message.size.base())));
      }
      for (std::size_t i = 0; i < sends.size(); ++i) outcome.finish_s[i] = sends[i]->wait()->get_finish_time();
    }
  });
  engine.run();
  outcome.cpu_s = watch.cpu();
  return outcome;
}

void compare(const Workload& workload) {
  const Outcome ours = run_flopcast(workload), theirs = run_simgrid(workload);
  double gap = 0;
  for (std::size_t i = 0; i < ours.finish_s.size(); ++i)
    gap = std::max(gap, std::abs(ours.finish_s[i] / theirs.finish_s[i] - 1));
  fmt::print(
      "{}: {:.4f} s of CPU against SimGrid's {:.2f} s, {:.0f} times faster (limit {:g}); finish times within {:.5f}% "
      "(limit 0.1%)\n",
      workload.name, ours.cpu_s, theirs.cpu_s, theirs.cpu_s / ours.cpu_s, workload.least_speedup, 100 * gap);
}

}  // namespace
}  // namespace flopcast::core

int main() {  // NOLINT(bugprone-exception-escape): a benchmark may as well abort
  using namespace flopcast::core;
  for (const Workload& workload : {ring(1024), all_to_all("unequal all_to_all, 64 ranks", 64, false, 10),
                                   all_to_all("uniform all_to_all, 256 ranks", 256, true, 100)}) {
    // SimGrid allows one engine a process.
    if (fork() == 0) {
      compare(workload);
      std::fflush(stdout);
      _exit(0);
    }
    wait(nullptr);
  }
}
