#include "engine/study/deploy/acceptance_plan.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/study/check/acceptance_tests.hpp"
#include "engine/study/check/step_limit.hpp"
#include "engine/study/stage_inputs.hpp"
#include "models/base/format.hpp"
#include "models/llm/kernels.hpp"

namespace flopcast::core {
namespace {

constexpr int burn_in_size = 8192, burn_in_minutes = 30;
// A link's rate follows from its line speed and its headers, so it needs less allowance than a kernel or a collective.
constexpr double least_link_share = 0.9;

PassMark at_least(double expected, const char* unit, double share = least_healthy_share) {
  return {expected, share * expected, unit};
}

std::string check_line(std::string_view log) {
  return fmt::format("flopcast check {} {}", reference_scenario_file, log);
}

AcceptanceStep cabling_step(const FabricSpec& fabric) {
  if (fabric.transport.rdma != RdmaOver::infiniband) {
    return {"Cabling",
            "On every node and switch. Each port's neighbour must be the one in cables.csv. Compare them yourself: "
            "check reads only InfiniBand's topology.",
            {"lldpcli show neighbors summary"}};
  }
  return {"Cabling",
          "On a node of the compute fabric. No cable may be missing, crossed, slow or narrow.",
          {"ibnetdiscover > fabric.txt", check_line("fabric.txt")}};
}

AcceptanceStep gemm_burn_in(const Scenario& scenario) {
  const Cluster& cluster = scenario.cluster;
  const double size = burn_in_size;
  const Seconds time = Kernels(cluster.gpu, cluster.power_cap, KernelLibrary{}.year).gemm({size, size, size});
  const std::string program = fmt::format(
      "import time, torch\n"
      "a, b = (torch.randn({0}, {0}, device='cuda', dtype=torch.bfloat16) for _ in range(2))\n"
      "count, start = 0, time.time()\n"
      "while time.time() - start < {1} * 60:\n"
      "    for _ in range(100): a @ b\n"
      "    torch.cuda.synchronize()\n"
      "    count += 100\n"
      "print(count * 2 * {0}**3 / (time.time() - start) / 1e12, 'TFLOP/s')\n",
      burn_in_size, burn_in_minutes);
  return {"GEMM burn-in",
          fmt::format(
              "On every GPU at once for {} minutes, at a limit of {}. Each must pass: the slowest sets a job's pace.",
              burn_in_minutes, readable(cluster.power_cap)),
          {fmt::format("for gpu in $(seq 0 {}); do CUDA_VISIBLE_DEVICES=$gpu python3 -c \"\n{}\" & done; wait",
                       std::min(cluster.gpus, cluster.gpus_per_node) - 1, program)},
          at_least(2 * size * size * size * units::flop / time / units::tflops, "TFLOP/s")};
}

void add_link_tests(const Machine& machine, std::vector<AcceptanceStep>& steps) {
  const FabricSpec& fabric = machine.fabric;
  const Transport& transport = fabric.transport;
  const Bandwidth rate = fabric.nic_speed * transport.payload_share();
  if (transport.rdma != RdmaOver::other) {
    const std::string command =
        fmt::format("ib_write_bw -d \"$NIC\" -s 8388608 -q {} -D 10 --report_gbits", 2 * fabric.planes);
    steps.push_back(
        {"ib_write_bw",
         fmt::format("Between pairs of nodes, for each of their {} NICs in turn: the first line on one node, and the "
                     "second on the other.{}",
                     fabric.nics_per_node,
                     fabric.planes > 1 ? " Where each plane shows as a device of its own, add up a NIC's planes." : ""),
         {command, command + " \"$OTHER_NODE\""},
         at_least(rate / units::gbps, "Gb/s", least_link_share)});
  } else if (transport.host_limit > Bandwidth{}) {
    steps.push_back({"iperf3",
                     "Between pairs of nodes: the first line on one node, and the second on the other.",
                     {"iperf3 -s -1", "iperf3 -c \"$OTHER_NODE\" -P 16 -t 10 -f g"},
                     at_least(std::min(rate, transport.host_limit) / units::gbps, "Gb/s")});
  }
}

void add_storage_tests(const Cluster& cluster, std::vector<AcceptanceStep>& steps) {
  const Storage& storage = cluster.storage;
  const auto add = [&](const char* way, Bandwidth node, Bandwidth system) {
    const std::string command = fmt::format(
        "fio --name=\"accept-$(hostname)\" --directory=\"$SHARED\" --rw={} --bs=4M --direct=1 --ioengine=libaio "
        "--iodepth=16 "
        "--numjobs=16 --size=16G --time_based --runtime=60 --group_reporting",
        way);
    steps.push_back({fmt::format("fio: one node {}s", way),
                     "On each node in turn, with SHARED a folder of the shared storage.",
                     {command},
                     at_least(std::min(node, system) / units::gb_s, "GB/s")});
    if (cluster.nodes() == 1 || node >= system) return;
    steps.push_back({fmt::format("fio: all nodes {}", way),
                     "On every node at once. Add up their rates.",
                     {command},
                     at_least(std::min(cluster.nodes() * node, system) / units::gb_s, "GB/s")});
  };
  add("write", storage.node_write, storage.write);
  add("read", storage.node_read, storage.read);
}

AcceptanceStep training_step(const Scenario& scenario, const TrainingResult& training) {
  const StepLimit limit = step_limit(training);
  return {"A training step",
          fmt::format("Train {} on {} GPUs for 50 steps, with a batch of {} sequences of {} tokens, and keep the log.",
                      scenario.model->name, with_commas(training.layout.gpus()),
                      with_commas(scenario.training.global_batch), with_commas(scenario.training.seq_len)),
          {check_line("train.log")},
          PassMark{limit.expected / units::second, limit.longest() / units::second, "s a step", true}};
}

}  // namespace

AcceptancePlan acceptance_plan(const Resolved& reference, Context& context) {
  const Scenario& scenario = reference.scenario;
  const Cluster& cluster = scenario.cluster;
  AcceptancePlan plan;
  std::vector<AcceptanceStep>& steps = plan.steps;
  if (cluster.nodes() > 1) steps.push_back(cabling_step(cluster.fabric));
  steps.push_back(gemm_burn_in(scenario));
  if (cluster.nodes() > 1) add_link_tests(cluster, steps);
  for (int number = 1; const AcceptanceTest& test : acceptance_tests(reference, context)) {
    const std::string log = fmt::format("nccl-{}.log", number++);
    steps.push_back(
        {"nccl-tests: " + test.purpose,
         "With nccl.conf in place, in a Slurm allocation or with mpirun's --hostfile. The mark is for the bus "
         "bandwidth at 8 GiB. check must pass too: it judges all of the large sizes, and names the causes.",
         {test.command + " > " + log, check_line(log)},
         at_least(test.expected / units::gb_s, "GB/s", test.allowance.least_share)});
  }
  add_storage_tests(cluster, steps);
  TrainingResult training = study_training(training_input(scenario), {Depth::figures}, context);
  if (!training.fits() || !workable(training.findings)) return plan;
  steps.push_back(training_step(scenario, training));
  plan.training = std::move(training);
  return plan;
}

}  // namespace flopcast::core
