#include "engine/study/fabric/collective_study.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <map>

#include "engine/sim/network/collective_run.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

constexpr int links_named = 4;
// Each seed routes every GPU again, so large clusters, which vary least, get fewer.
constexpr int most_seeds = 15, least_seeds = 3, gpus_routed_for_seeds = 1 << 17;

Transfer tuned(CollectiveRun& run, const CollectiveRequest& request, Bytes size) {
  const std::optional<Transfer> transfer = run.tune({request.collective, size, request.algorithm});
  if (transfer) return *transfer;
  const char* needs =
      request.algorithm == Algorithm::tree ? "It serves only all_reduce."
      : request.algorithm == Algorithm::in_network
          ? "It serves all_reduce across nodes, with cluster.fabric.in_network_reduction."
      : request.algorithm == Algorithm::direct
          ? "It serves all_to_all and send_recv."
          : "It needs three or more Hopper or later GPUs on an NVSwitch, and across nodes serves only all_reduce.";
  throw InputError("--algorithm", fmt::format("{} cannot run {} on this cluster. {} Use auto or ring.",
                                              name_of(request.algorithm), name_of(request.collective), needs));
}

CollectiveRow row_of(const Transfer& transfer, Seconds time, Collective collective, Bytes size, int ranks) {
  const Bandwidth rate = time > Seconds{} ? size / time : Bandwidth{};
  return {size, time, transfer.algorithm, transfer.protocol, rate, rate * bus_factor(collective, ranks)};
}

std::vector<BusyLink> busiest_links(const CollectiveRun& run, const Transfer& transfer, Seconds time) {
  struct Alike {
    LinkId first;
    int count;
  };
  std::map<std::pair<long, LinkKind>, Alike, std::greater<>> by_permille;
  for (const LinkUse& use : path_of(run.footprint(transfer.pattern).loads, run.topology())) {
    ++by_permille.try_emplace({std::lround(1000 * (transfer.volume * use.time / time)), use.kind}, Alike{use.link, 0})
          .first->second.count;
  }
  std::vector<BusyLink> links;
  for (const auto& [key, alike] : by_permille) {
    if (count_of(links) < links_named)
      links.push_back({run.topology().name_of(alike.first), static_cast<double>(key.first) / 1000, alike.count - 1});
  }
  return links;
}

std::vector<Bandwidth> over_seeds(const FabricInput& input, const CollectiveRequest& request, Bytes size,
                                  Context& context) {
  std::vector<Bandwidth> rates;
  for (int i = 0; i < std::clamp(gpus_routed_for_seeds / input.machine.gpus, least_seeds, most_seeds); ++i) {
    CollectiveRun run(input.machine, input.placement, input.seed + i, context);
    const Transfer transfer = tuned(run, request, size);
    rates.push_back(row_of(transfer, transfer.time_alone, request.collective, size, run.ranks()).bus_bandwidth);
  }
  std::ranges::sort(rates);
  return rates;
}

void fill(CollectiveResult& result, const FabricInput& input, const CollectiveRequest& request, Context& context) {
  CollectiveRun run(input.machine, input.placement, input.seed, context);
  result.ranks = run.ranks();
  for (const Bytes size : request.sizes) {
    if (request.exact) context.progress("Simulating", 1.0 * count_of(result.rows) / count_of(request.sizes));
    const Transfer transfer = tuned(run, request, size);
    result.rows.push_back(row_of(transfer, request.exact ? run.exact_time(transfer) : transfer.time_alone,
                                 request.collective, size, run.ranks()));
  }
  if (request.rows_only || run.ranks() == 1) return;
  const CollectiveRow largest = std::ranges::max(result.rows, {}, &CollectiveRow::size);
  result.busiest = busiest_links(run, tuned(run, request, largest.size), largest.time);
  const bool drawn = run.topology().hashes() || input.placement == Placement::random;
  if (drawn && !run.topology().switches().levels().empty())
    result.over_seeds = over_seeds(input, request, largest.size, context);
}

}  // namespace

std::vector<Bytes> usual_sizes(int factor) {
  std::vector<Bytes> sizes = {16 * units::gib};
  while (sizes.front() >= 8 * factor * units::byte) sizes.insert(sizes.begin(), sizes.front() / factor);
  return sizes;
}

CollectiveResult study_collective(const FabricInput& input, const CollectiveRequest& request, Context& context) {
  CollectiveResult result{request.collective, input.machine.gpus};
  try {
    fill(result, input, request, context);
  } catch (const Partitioned& partition) {
    result.findings.push_back(
        {Severity::error, "partitioned", fmt::format("The faults partition the fabric, and {}.", partition.what())});
  }
  return result;
}

}  // namespace flopcast::core
