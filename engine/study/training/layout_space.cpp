#include "engine/study/training/layout_space.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

#include "models/training/framework_rules.hpp"

namespace flopcast::core {
namespace {

constexpr int largest_micro_batch = 64;
constexpr int least_tokens_for_cp = 512;

// The user's choice, or else the candidates that pass.
template <class T, class Keep>
std::vector<T> choices(const std::optional<T>& given, std::vector<T> candidates, Keep keep) {
  if (given) return {*given};
  std::erase_if(candidates, [&](T value) { return !keep(value); });
  return candidates;
}

std::vector<int> up_to(int last) {
  std::vector<int> numbers(std::max(1, last));
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

constexpr auto any = [](auto) { return true; };

}  // namespace

LayoutSpace::LayoutSpace(const Machine& on, const Transformer& of, const Training& how)
    : machine(on), model(of), training(how), batch_divisors_(divisors(how.global_batch)) {
  if (any_split(any)) return;
  framework_runs_any_ = false;
  if (!any_split(any)) refuse();
}

std::vector<Layout> LayoutSpace::layer_splits() const {
  const LayoutRequest& request = training.layout;
  std::vector<Layout> result;
  Layout layout{.micro_batch = request.micro_batch.value_or(1),
                .recompute_layers = request.recompute_layers.value_or(0)};
  const auto shares_kv_heads = [&](int tp) { return model.kv_heads % tp == 0 || tp % model.kv_heads == 0; };
  const auto long_enough = [&](int cp) { return cp == 1 || training.seq_len / cp >= least_tokens_for_cp; };
  for (const int tp : choices(request.tp, divisors(model.heads), shares_kv_heads)) {
    for (const int cp : choices(request.cp, divisors(training.seq_len), long_enough)) {
      for (const int ep : choices(request.ep, divisors(std::max(1, model.experts)), any)) {
        for (const int etp :
             choices(request.etp, divisors(model.is_moe() ? tp : 1), [tp](int n) { return n == 1 || n == tp; })) {
          layout.tp = tp;
          layout.cp = cp;
          layout.ep = ep;
          layout.etp = model.is_moe() ? etp : 1;
          if (std::max(1.0 * tp * cp, 1.0 * ep * layout.etp) <= training.gpus) result.push_back(layout);
        }
      }
    }
  }
  return result;
}

// Once tp and pp are both given, no GPU may be left idle.
bool LayoutSpace::may_idle() const { return !training.layout.tp || !training.layout.pp || training.layout.dp; }

std::optional<Layout> LayoutSpace::with_dp_up_to(Layout layout, int most) const {
  const auto divides = [&](int dp) {
    return training.global_batch % (std::int64_t{dp} * layout.micro_batch) == 0 &&
           dp * layout.tp * layout.cp % (std::int64_t{layout.ep} * layout.etp) == 0;
  };
  if (training.layout.dp || !may_idle()) {
    layout.dp = training.layout.dp.value_or(training.gpus / (layout.tp * layout.cp * layout.pp));
  } else {
    const std::ranges::subrange within(batch_divisors_.begin(), std::ranges::upper_bound(batch_divisors_, most));
    const auto widest = std::ranges::find_if(within | std::views::reverse, divides).base();
    if (widest == within.begin()) return std::nullopt;
    layout.dp = *std::prev(widest);
  }
  return layout.dp <= most && divides(layout.dp) ? std::optional(layout) : std::nullopt;
}

std::vector<Layout> LayoutSpace::pipelines(const Layout& layer_split) const {
  std::vector<Layout> result;
  Layout layout = layer_split;
  for (const int pp : choices(training.layout.pp, up_to(model.layers), any)) {
    if (1.0 * layout.tp * layout.cp * pp > training.gpus) break;
    const int replica = layout.tp * layout.cp * pp;
    if (!may_idle() && training.gpus % replica != 0) continue;
    layout.pp = pp;
    layout.vpp = training.layout.vpp.value_or(least_vpp(training, pp));
    // DualPipe needs two micro batches for each stage.
    const int filled = least_vpp(training, pp) > 1 ? training.global_batch / (2 * pp) / layout.micro_batch : most_gpus;
    const std::optional<Layout> widest = with_dp_up_to(layout, std::min(filled, training.gpus / replica));
    if (widest && layout_problems(model, training, *widest).empty()) result.push_back(*widest);
  }
  return result;
}

std::optional<Layout> LayoutSpace::narrower(const Layout& pipeline) const {
  return with_dp_up_to(pipeline, pipeline.dp - 1);
}

std::vector<Layout> LayoutSpace::batchings(const Layout& pipeline) const {
  if (training.layout.micro_batch) return {pipeline};
  const int sequences = training.global_batch / pipeline.dp;
  const int fewest_micro_batches = least_vpp(training, pipeline.pp) > 1 ? 2 * pipeline.pp : 1;
  std::vector<Layout> result;
  for (const int micro_batch : batch_divisors_) {
    if (micro_batch > std::min(sequences / fewest_micro_batches, largest_micro_batch)) break;
    if (sequences % micro_batch == 0) result.emplace_back(pipeline).micro_batch = micro_batch;
  }
  return result;
}

bool LayoutSpace::any_split(const std::function<bool(const Layout&)>& visit) const {
  return std::ranges::any_of(layer_splits(), [&](const Layout& layer_split) {
    return std::ranges::any_of(pipelines(layer_split),
                               [&](const Layout& split) { return accepts(split) && visit(split); });
  });
}

std::optional<Layout> LayoutSpace::only_layout() const {
  std::optional<Layout> only;
  const bool more = any_split([&](const Layout& split) {
    const std::vector<Layout> all = variants(split);
    if (only || all.size() > 1 || batchings(split).size() > 1 || narrower(split)) return true;
    only = all.front();
    return false;
  });
  return more ? std::nullopt : only;
}

bool LayoutSpace::might_fit(const Layout& split) const {
  constexpr double margin = 1.25;  // interleaving may share out the layers more evenly
  Layout lean = split;
  lean.sequence_parallel = true;
  lean.recompute = Recompute::full;
  lean.recompute_layers = 0;
  const auto fits_with = [&](int zero) {
    lean.zero = zero;
    // The second stage gets any layer that is left over.
    return memory_of_stage(job(lean), std::min(1, split.pp - 1)).needed <= margin * machine.gpu.memory;
  };
  const int most_sharded = training.layout.zero.value_or(split.pp == 1 ? 3 : 1);
  return fits_with(1) || (most_sharded > 1 && fits_with(most_sharded));
}

std::vector<bool> LayoutSpace::sequence_splits(const Layout& split) const {
  return choices<bool>(training.layout.sequence_parallel, {true, false}, [&](bool on) { return !on || split.tp > 1; });
}

// Explains the plainest layout that the request allows.
void LayoutSpace::refuse() const {
  const LayoutRequest& request = training.layout;
  Layout layout{request.micro_batch.value_or(1), request.tp.value_or(1),
                request.pp.value_or(1),          request.vpp.value_or(least_vpp(training, request.pp.value_or(1))),
                request.cp.value_or(1),          request.ep.value_or(1),
                request.etp.value_or(1)};
  const std::int64_t replica = std::int64_t{layout.tp} * layout.pp * layout.cp;
  const std::string gemm = fmt::format("tp {} x pp {} x cp {} = {}", layout.tp, layout.pp, layout.cp, replica);
  if (replica > training.gpus || replica * request.dp.value_or(1) > training.gpus) {
    throw InputError("training.layout",
                     fmt::format("{}{} needs more than the job's {} GPUs. Lower one of them, or add GPUs.", gemm,
                                 request.dp ? fmt::format(", times dp {},", *request.dp) : "", training.gpus));
  }
  if (!request.dp && training.gpus % replica != 0 && request.tp && request.pp) {
    throw InputError(
        "training.layout",
        fmt::format("{} does not divide the job's {} GPUs. Change one of them, or set training.gpus to {}.", gemm,
                    training.gpus, training.gpus / replica * replica));
  }
  layout.dp = request.dp.value_or(static_cast<int>(training.gpus / replica));
  layout.recompute_layers = request.recompute_layers.value_or(0);
  std::vector<Problem> problems = layout_problems(model, training, layout);
  if (problems.empty())
    problems.push_back(
        {{}, "training.layout", "no layout divides these GPUs and this batch. Leave more of its fields out."});
  throw InputError(std::move(problems));
}

template <class Visit>
bool LayoutSpace::any_variant(const Layout& split, Visit visit) const {
  const LayoutRequest& request = training.layout;
  const int micro_batches = training.global_batch / split.dp / split.micro_batch;
  // Frameworks interleave whole rounds of one micro batch a stage.
  const auto worth_interleaving = [&](int vpp) {
    if (least_vpp(training, split.pp) > 1) return vpp == split.vpp;
    const int chunks = split.pp * vpp;
    const bool even = model.layers % chunks == 0 || (model.layers + 2) % chunks == 0;
    return vpp == 1 ||
           (split.pp > 1 && micro_batches % split.pp == 0 && (even || std::has_single_bit(static_cast<unsigned>(vpp))));
  };
  // No framework shards gradients or weights under a pipeline, and with one replica there is nothing to shard.
  const bool shardable = split.dp * split.cp > 1;
  const auto worth_sharding = [&](int zero) { return shardable ? zero < 2 || split.pp == 1 : zero == 1; };
  const auto zeros = choices(request.zero, {1, 0, 2, 3}, worth_sharding);
  const std::vector<bool> sequence_parallels = sequence_splits(split);
  const auto recomputes = choices(request.recompute, {Recompute::none, Recompute::selective, Recompute::full}, any);
  Layout layout = split;
  for (const int vpp : choices(request.vpp, up_to((model.layers + 2) / split.pp), worth_interleaving)) {
    for (const int zero : zeros) {
      for (const bool sequence_parallel : sequence_parallels) {
        for (const Recompute recompute : recomputes) {
          layout.vpp = vpp;
          layout.zero = zero;
          layout.sequence_parallel = sequence_parallel;
          layout.recompute = recompute;
          if (visit(layout)) return true;
        }
      }
    }
  }
  return false;
}

bool LayoutSpace::accepted(const Layout& layout) const {
  return !framework_refusal(machine.gpu, model, training, layout);
}

bool LayoutSpace::accepts(const Layout& split) const {
  return !framework_runs_any_ || any_variant(split, [this](const Layout& layout) { return accepted(layout); });
}

std::vector<Layout> LayoutSpace::variants(const Layout& split) const {
  std::vector<Layout> runnable, refused;
  any_variant(split, [&](const Layout& layout) {
    (accepted(layout) ? runnable : refused).push_back(layout);
    return false;
  });
  return runnable.empty() ? refused : runnable;
}

// Megatron recomputes the first so many layers of each chunk, and torchtitan every so many of the model's.
std::vector<int> LayoutSpace::partial_recomputations(const TrainingJob& job) const {
  std::vector<int> counts;
  if (training.stack.flags == Launcher::torchtitan) {
    for (int every = model.layers; every > 1; --every) counts.push_back(model.layers / every);
    counts.erase(std::ranges::unique(counts).begin(), counts.end());
    return counts;
  }
  for (int each = 1;; ++each) {
    int count = 0;
    for (const Chunk& chunk : job.chunks()) count += std::min(each, chunk.layers());
    if (count >= model.layers) return counts;
    counts.push_back(count);
  }
}

Layout LayoutSpace::least_recomputed(const TrainingJob& fitting) const {
  Layout layout = fitting.layout;
  const std::vector<int> counts = partial_recomputations(fitting);
  const auto enough = std::ranges::partition_point(counts, [&](int count) {
    layout.recompute_layers = count;
    return memory_needed(job(layout), machine.gpu.memory) > machine.gpu.memory;
  });
  layout.recompute_layers = enough == counts.end() ? 0 : *enough;
  return layout;
}

Bytes memory_needed(const TrainingJob& job, std::optional<Bytes> limit) {
  Bytes most;
  MemoryUse use;
  for (int stage = 0; stage < job.layout.pp; ++stage) {
    // With fewer micro batches in flight, the same layers need no more, unless it lets them stop being lean.
    if (!use.lean && job.repeats_stage_before(stage)) continue;
    use = memory_of_stage(job, stage);
    most = std::max(most, use.needed);
    if (limit && most > *limit) break;
  }
  return most;
}

}  // namespace flopcast::core
