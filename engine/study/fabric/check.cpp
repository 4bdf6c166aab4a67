#include "engine/study/fabric/check.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "engine/study/fabric/as_tested.hpp"
#include "engine/study/stage_inputs.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr Bytes large_size = 256 * units::mib, acceptance_size = 8 * units::gib;
constexpr double suspiciously_fast = 1.3, suspiciously_late = 3;

CheckedTest checked(const Resolved& tested, Collective collective, const MeasuredSweep& sweep, Context& context) {
  CollectiveRequest request{.collective = collective, .rows_only = true};
  for (const MeasuredPoint& point : sweep.points) request.sizes.push_back(point.bytes);
  const CollectiveResult predicted = study_collective(fabric_input(tested.scenario), request, context);
  if (predicted.rows.empty())
    throw tested.document.located({"cluster.faults", "partition the fabric, so no test can have run. Remove them."});
  CheckedTest test{collective, predicted.ranks, tested.scenario.cluster.nodes()};
  const Bytes largest = std::ranges::max(request.sizes);
  test.large = largest >= large_size / 8;
  std::vector<double> shares;
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    const MeasuredPoint& point = sweep.points[i];
    test.points.push_back(
        {point.bytes, point.time, predicted.rows[i].time, point.bus_bandwidth, predicted.rows[i].bus_bandwidth});
    if (point.bytes >= std::min(large_size, largest / 4)) shares.push_back(predicted.rows[i].time / point.time);
  }
  std::ranges::sort(shares);
  test.share = shares[shares.size() / 2];
  return test;
}

// Each cause is tried against the figures, and against what NCCL's own messages show.
std::string likely_causes(const Resolved& tested, const CheckedTest& test, const MeasuredSweep& sweep,
                          Context& context) {
  const Cluster& cluster = tested.scenario.cluster;
  if (cluster.gpus <= cluster.scale_up_domain) {
    return "No NIC is involved, so suspect the scale-up links: one that is down, peer-to-peer access turned off, or "
           "the fabric manager not running.";
  }
  Document over_tcp = tested.document;
  over_tcp.set("cluster.fabric.transport", "tcp");
  over_tcp.set("cluster.fabric.in_network_reduction", false);
  const NetworkHints& hints = sweep.hints;
  const bool like_sockets =
      hints.network.empty() && checked(resolve(over_tcp, *tested.library), test.collective, sweep, context).share < 2;
  if (cluster.fabric.transport.host_limit == Bandwidth{} && (hints.sockets || like_sockets)) {
    return fmt::format(
        "{} over TCP sockets instead of RDMA. Check that the job sees the RDMA devices, and look for NET/Socket with "
        "NCCL_DEBUG=INFO.",
        hints.sockets ? "The log shows that NCCL runs" : "At this rate NCCL most likely runs");
  }
  if (hints.gpudirect_disabled || (hints.without_gpudirect && !hints.with_gpudirect)) {
    return "The log shows that GPUDirect RDMA is off, so data is staged through host memory. Load nvidia-peermem, and "
           "check NCCL_NET_GDR_LEVEL and each NIC's PCIe distance to its GPU.";
  }
  std::vector<std::string> causes;
  if (test.share < 0.6)
    causes.emplace_back(hints.with_gpudirect ? "GPUDirect throttled by the IOMMU or PCIe ACS"
                                             : "no GPUDirect RDMA, or GPUDirect throttled by the IOMMU or PCIe ACS");
  causes.push_back(fmt::format(
      "one slow link, at about {} Gb/s, which would hold back the rest (test the nodes in pairs to find it)",
      rounded(test.share * (cluster.fabric.nic_speed / units::gbps))));
  const int nics = cluster.fabric.nics_per_node;
  if (const auto used = std::lround(test.share * nics); used >= 1 && used < nics)
    causes.push_back(fmt::format("only {} of each node's {} NICs in use (check NCCL_IB_HCA)", used, nics));
  if (test.nodes > 2)
    causes.emplace_back("flows colliding on uplinks (turn on adaptive routing, or raise NCCL_IB_QPS_PER_CONNECTION)");
  return "Likely causes: " + joined(causes, "; ") + ".";
}

// The driver's name for a GPU has the catalog's first word in it.
bool is_other_gpu(const std::string& logged, const Resolved& resolved) {
  const Catalog& catalog = resolved.library->catalog;
  const auto named = [&](std::string_view id) {
    return normalized(logged).find(split(id, '-').front()) != std::string::npos;
  };
  return !named(resolved.scenario.cluster.gpu.id) && std::ranges::any_of(catalog.ids(Gpu::catalog_kind), named);
}

void judge(const Resolved& tested, const CheckedTest& test, const MeasuredSweep& sweep, Context& context,
           Findings& findings) {
  const std::string what = fmt::format("{} on {} GPUs", name_of(test.collective), test.ranks);
  if (sweep.wrong_values > 0)
    findings.push_back({Severity::error, "wrong_values",
                        fmt::format("{} returned {} wrong values. Find the faulty GPU or link before anything else.",
                                    what, with_commas(sweep.wrong_values))});
  if (sweep.jobs > 1)
    findings.push_back(
        {Severity::error, "split_launch",
         fmt::format(
             "The launch fell apart into {} separate jobs, so the network was not tested. Build nccl-tests with MPI=1.",
             sweep.jobs)});
  if (!test.large) {
    findings.push_back({Severity::warning, "sizes_too_small",
                        what + " stops at small sizes, which show latency and not bandwidth. Run it up to 8G."});
  } else if (test.share < least_healthy_share) {
    findings.push_back({Severity::error, "slow_collective",
                        fmt::format("{} reaches {} of the predicted rate. {}", what, percent(test.share, 0),
                                    likely_causes(tested, test, sweep, context))});
  } else if (test.share > suspiciously_fast) {
    findings.push_back({Severity::warning, "faster_than_predicted",
                        fmt::format("{} reaches {} of the predicted rate. Check that the scenario has this cluster's "
                                    "NICs and in-network reduction.",
                                    what, percent(test.share, 0))});
  }
  const CheckedPoint& smallest = test.points.front();
  if (smallest.size <= 64 * units::kib && smallest.measured > suspiciously_late * smallest.predicted) {
    findings.push_back(
        {Severity::note, "high_latency",
         fmt::format(
             "{} takes {} at {}, against {} predicted. Launch one process for each GPU, bound to its CPU cores.", what,
             readable(smallest.measured), readable(smallest.size), readable(smallest.predicted))});
  }
}

std::vector<AcceptanceTest> acceptance_tests(const Resolved& resolved, Context& context) {
  const Cluster& cluster = resolved.scenario.cluster;
  std::vector<AcceptanceTest> tests;
  const auto add = [&](const char* purpose, Collective collective, const char* program, int ranks) {
    if (ranks < 2) return;
    const Resolved tested = resolve(as_tested(resolved, {.ranks = ranks}), *resolved.library);
    const CollectiveResult result =
        study_collective(fabric_input(tested.scenario),
                         {.collective = collective, .sizes = {acceptance_size}, .rows_only = true}, context);
    if (result.rows.empty()) return;
    tests.push_back({purpose,
                     fmt::format("mpirun -np {} -N {} {} -b 8 -e 8G -f 2 -g 1", ranks,
                                 std::min(ranks, cluster.gpus_per_node), program),
                     ranks, result.rows.front().bus_bandwidth});
  };
  add("Each scale-up domain", Collective::all_reduce, "all_reduce_perf",
      std::min(cluster.gpus, cluster.scale_up_domain));
  if (cluster.gpus <= cluster.scale_up_domain) return tests;
  // Two nodes can beat their NICs' rate in all_reduce, so it would hide a slow one.
  add("Each pair, for every NIC", Collective::all_gather, "all_gather_perf",
      std::min(cluster.gpus, 2 * std::max(cluster.gpus_per_node, cluster.scale_up_domain)));
  add("The whole cluster", Collective::all_reduce, "all_reduce_perf", cluster.gpus);
  add("The spines", Collective::all_to_all, "alltoall_perf", cluster.gpus);
  return tests;
}

}  // namespace

CheckResult study_check(const Resolved& resolved, const std::vector<MeasuredSweep>& log, Context& context) {
  CheckResult result;
  if (log.empty()) result.to_run = acceptance_tests(resolved, context);
  for (const MeasuredSweep& sweep : log) {
    const std::optional<Collective> collective = named<Collective>(sweep.op);
    if (!collective || sweep.points.empty() || sweep.ranks == 1) {
      result.findings.push_back(
          {Severity::note, "test_skipped",
           fmt::format("The {} test at line {} is passed over: it is not simulated, or moves no data.", sweep.op,
                       sweep.line)});
      continue;
    }
    const Resolved tested = resolve(as_tested(resolved, sweep), *resolved.library);
    result.tests.push_back(checked(tested, *collective, sweep, context));
    judge(tested, result.tests.back(), sweep, context, result.findings);
  }
  if (!log.empty() && result.tests.empty())
    throw InputError("LOG", "has no test that can be checked. Run all_reduce_perf on two GPUs or more.");
  if (!log.empty() && is_other_gpu(log.front().gpu, resolved)) {
    result.findings.push_back({Severity::warning, "other_gpu",
                               fmt::format("The log is from {}, but the scenario has {}. Set cluster.gpu.",
                                           log.front().gpu, resolved.scenario.cluster.gpu.name)});
  }
  if (!result.tests.empty() && result.tests.front().ranks > resolved.scenario.cluster.gpus) {
    result.findings.push_back(
        {Severity::warning, "more_ranks",
         fmt::format(
             "The log has {} ranks, but the scenario has {} GPUs. The prediction is for a cluster of the log's size.",
             result.tests.front().ranks, resolved.scenario.cluster.gpus)});
  }
  return result;
}

}  // namespace flopcast::core
