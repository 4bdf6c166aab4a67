// `simulate` on 500 seeded random valid scenarios of up to 131,072 GPUs. It prints any that takes over half the limit.
// An argument gives another seed.
#include <fmt/core.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <cmath>

#include "bench/stopwatch.hpp"
#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/scenario/standard_library.hpp"
#include "engine/study/report.hpp"
#include "models/base/percentile.hpp"
#include "models/base/random.hpp"
#include "models/scenario/resolved.hpp"

namespace {

using namespace flopcast::core;

constexpr int scenario_count = 500, largest = 131'072;
constexpr double limit_s = 5;

class RandomScenario {
 public:
  RandomScenario(std::uint64_t seed, int number) : random_(seed, "scenario", number) {
    const int gpus = std::min(largest, 8 * static_cast<int>(std::pow(largest / 7.0, random_.uniform())));
    document.set("seed", number);
    document.set("cluster.gpus", gpus);
    document.set("cluster.gpu", part("gpus"));
    add_fabric(gpus);
    if (random_.uniform() < 0.9) add_training(gpus);
    if (random_.uniform() < 0.2) add_jobs(gpus);
    maybe(0.3, "finance.years", {1, 2, 5});
    maybe(0.1, "finance.rented_gpu", {"h100-sxm", "b200"});
  }

  Document document = parse_document("{}", "random");

 private:
  std::string part(std::string_view kind) {
    const std::vector<std::string> ids = standard_library().catalog.ids(kind);
    return ids[random_.below(count_of(ids))];
  }

  void maybe(double chance, const char* key, const std::vector<Value>& values) {
    if (random_.uniform() < chance) document.set(key, values[random_.below(count_of(values))]);
  }

  void add_fabric(int gpus) {
    maybe(0.8, "cluster.fabric.transport", {"infiniband", "roce", "efa", "tcp"});
    maybe(0.3, "cluster.fabric.nic_gbps", {25, 100, 200, 800});
    maybe(0.2, "cluster.fabric.nics_per_node", {1, 2, 4});
    maybe(0.4, "cluster.fabric.oversubscription", {2, 3, 4, 7});
    maybe(0.2, "cluster.fabric.rail_optimized", {false});
    maybe(0.1, "cluster.fabric.topology", {"leaf-spine", "dragonfly"});
    maybe(0.1, "cluster.fabric.routing", {"ecmp", "adaptive"});
    maybe(0.1, "cluster.power_cap_w", {300, 500});
    const auto fault = [&](const char* kind, double speed) {
      return Value::list({Value::object({{"kind", kind}, {"node", random_.below(gpus / 8)}, {"speed", speed}})});
    };
    maybe(0.1, "cluster.faults", {fault("nic", 0), fault("nic", 0.5), fault("gpu", 0.7)});
  }

  void add_training(int gpus) {
    document.set("model", part("models"));
    maybe(0.5, "training.stack", {part("stacks")});
    maybe(0.2, "training.gpus", {gpus / 2});
    maybe(0.3, "training.global_batch", {256, 1024, 1536, 15360});
    maybe(0.3, "training.seq_len", {2048, 4096, 32768});
    maybe(0.2, "training.precision", {"fp8"});
    maybe(0.3, "training.placement", {"random"});
    maybe(0.1, "training.neighbors", {"all_reduce", "all_to_all"});
    maybe(0.2, "training.schedule", {"gpipe", "zero_bubble", "dualpipe"});
    maybe(0.1, "training.rank_order", {"tp-cp-pp-dp"});
    maybe(0.1, "training.method", {"lora", "full"});
    maybe(0.2, "training.layout.tp", {1, 2, 8});
    maybe(0.2, "training.layout.pp", {1, 4, 8});
  }

  // About 100 jobs a day, at most, for the whole horizon.
  void add_jobs(int gpus) {
    const double hours = std::clamp(0.7 * gpus * 24 / (100 * 9.0), 1.0, 200.0);
    document.set("demand.jobs", Value::list({Value::object({{"gpus", Value::list({2, 8, 16})},
                                                            {"duration_hours", hours},
                                                            {"arrivals_per_day", std::min(100, 2 * gpus)}})}));
  }

  RandomStream random_;
};

}  // namespace

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): a benchmark may as well abort
  const tbb::global_control two_cores(tbb::global_control::max_allowed_parallelism, 2);
  const std::uint64_t seed = count > 1 ? std::stoull(arguments[1]) : 1;
  std::vector<double> times;
  int stopped_early = 0;
  for (int number = 0; count_of(times) < scenario_count; ++number) {
    const Document document = RandomScenario(seed, number).document;
    Context context;
    const Stopwatch watch;
    try {
      const Report report = simulate(resolve(document, standard_library()), {}, context);
      stopped_early += report.training && report.training->search_left ? 1 : 0;
    } catch (const InputError&) {
      continue;
    }
    times.push_back(watch.wall());
    if (times.back() > limit_s / 2) fmt::print("{:.1f} s: {}\n", times.back(), document.own.brief());
    std::fflush(stdout);
  }
  const auto over = std::ranges::count_if(times, [](double time) { return time > limit_s; });
  fmt::print("{} scenarios: median {:.2f} s, p95 {:.2f} s, longest {:.2f} s; {} over the limit of {} s\n", times.size(),
             percentile_of(times, 0.5), percentile_of(times, 0.95), std::ranges::max(times), over, limit_s);
  fmt::print("{} layout searches stopped early\n", stopped_early);
  return over == 0 ? 0 : 1;
}
