#include "engine/io/readers/launch_header.hpp"

#include <algorithm>

#include "engine/io/readers/logged_figure.hpp"
#include "engine/io/readers/nccl_words.hpp"
#include "models/base/numbers.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr auto megatron_arguments = names(
    "world_size", "global_batch_size", "seq_length", "micro_batch_size", "num_layers", "hidden_size", "num_experts",
    "tensor_model_parallel_size", "pipeline_model_parallel_size", "virtual_pipeline_model_parallel_size",
    "context_parallel_size", "expert_model_parallel_size", "expert_tensor_parallel_size", "sequence_parallel",
    "use_distributed_optimizer", "num_distributed_optimizer_instances", "use_megatron_fsdp", "use_custom_fsdp",
    "use_torch_fsdp2", "data_parallel_sharding_strategy", "deepspeed", "zero_stage", "recompute_granularity",
    "recompute_method", "recompute_num_layers", "checkpoint_activations", "bf16", "fp16", "fp8", "fp4",
    "overlap_grad_reduce", "tp_comm_overlap", "use_tp_pp_dp_mapping");

struct MegatronArguments {
  const std::map<std::string, std::string, std::less<>>& values;

  std::string_view text(std::string_view name) const {
    const auto found = values.find(name);
    return found == values.end() ? std::string_view() : found->second;
  }
  std::optional<int> count(std::string_view name) const { return leading_count(text(name)); }
  bool on(std::string_view name) const { return !text(name).empty() && text(name) != "None" && text(name) != "False"; }
  std::optional<bool> flag(std::string_view name) const {
    return text(name).empty() ? std::nullopt : std::optional(on(name));
  }

  std::optional<int> zero() const {
    if (on("deepspeed")) return count("zero_stage");
    if (on("use_torch_fsdp2")) return 3;
    if (on("use_megatron_fsdp") || on("use_custom_fsdp")) {
      constexpr auto stages = names("no_shard", "optim", "optim_grads");
      return static_cast<int>(std::ranges::find(stages, text("data_parallel_sharding_strategy")) - stages.begin());
    }
    return flag("use_distributed_optimizer");
  }

  LayoutRequest layout() const {
    LayoutRequest layout{.micro_batch = count("micro_batch_size"),
                         .tp = count("tensor_model_parallel_size"),
                         .pp = count("pipeline_model_parallel_size"),
                         .vpp = count("virtual_pipeline_model_parallel_size"),
                         .cp = count("context_parallel_size"),
                         .ep = count("expert_model_parallel_size"),
                         .etp = count("expert_tensor_parallel_size"),
                         .zero = zero(),
                         .sequence_parallel = flag("sequence_parallel")};
    // Older releases lack these arguments, and newer ones print None.
    if (layout.tp && layout.pp) {
      for (std::optional<int>* degree : {&layout.vpp, &layout.cp, &layout.ep}) *degree = degree->value_or(1);
    }
    if (flag("recompute_granularity").has_value())
      layout.recompute = named<Recompute>(text("recompute_granularity")).value_or(Recompute::none);
    if (on("checkpoint_activations")) layout.recompute = Recompute::full;
    // "block" counts the layers of each chunk.
    const double layers =
        1.0 * count("recompute_num_layers").value_or(0) * layout.pp.value_or(1) * layout.vpp.value_or(1);
    if (layout.recompute == Recompute::full && text("recompute_method") == "block" && layers > 0 &&
        layers < count("num_layers").value_or(0))
      layout.recompute_layers = static_cast<int>(layers);
    return layout;
  }

  LoggedSettings settings() const {
    LoggedSettings settings{.gpus = count("world_size"),
                            .global_batch = count("global_batch_size"),
                            .seq_len = count("seq_length"),
                            .layout = layout(),
                            .layers = count("num_layers"),
                            .hidden = count("hidden_size"),
                            .experts = count("num_experts"),
                            .gradient_overlap = flag("overlap_grad_reduce"),
                            .tp_overlap = flag("tp_comm_overlap"),
                            .pipeline_inside_dp = flag("use_tp_pp_dp_mapping")};
    // The narrowest wins: FP8 is on beside bf16.
    for (const Precision precision : {Precision::bf16, Precision::fp16, Precision::fp8, Precision::fp4}) {
      if (on(name_of(precision))) settings.precision = precision;
    }
    const LayoutRequest& split = settings.layout;
    if (const auto copies = count("num_distributed_optimizer_instances"); copies && settings.gpus)
      settings.shard_gpus = std::max(1, *settings.gpus / split.tp.value_or(1) / split.pp.value_or(1) / *copies);
    return settings;
  }
};

// From "pp=1, dp_shard=8, tp=2", or from "['dp_shard', 'tp'], [8, 2]" in older releases.
std::map<std::string, int> mesh_degrees(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace_if(spaced, [](char c) { return !is_letter(c) && !is_digit(c) && c != '_'; }, ' ');
  nccl::Words axes;
  std::map<std::string, int> degrees;
  std::size_t next = 0;
  for (const std::string_view word : nccl::words_of(spaced)) {
    if (word == "parallelism") continue;
    if (!is_digit(word[0])) {
      axes.push_back(word);
    } else if (next < axes.size()) {
      degrees[std::string(axes[next++])] = leading_count(word).value_or(1);
    }
  }
  return degrees;
}

}  // namespace

bool LaunchHeader::take(std::string_view line) {
  return take_argument(line) || take_mesh(line) || take_torchtitan(line);
}

// "  seq_length ...................... 8192"
bool LaunchHeader::take_argument(std::string_view line) {
  if (const std::optional<int> gpus = leading_count(text_after(line, "using world size:"))) {
    arguments_["world_size"] = std::to_string(*gpus);
    return true;
  }
  if (!nccl::has(line, "...")) return false;
  const nccl::Words words = nccl::words_of(line);
  if (words.size() < 3 || words[words.size() - 2].find_first_not_of('.') != std::string_view::npos) return false;
  const std::string_view name = words[words.size() - 3];
  if (std::ranges::count(megatron_arguments, name) == 0) return false;
  arguments_[std::string(name)] = words.back();
  return true;
}

bool LaunchHeader::take_mesh(std::string_view line) {
  if (!nccl::has(line, "Building ") || !nccl::has(line, "device mesh with")) return false;
  const std::map<std::string, int> degrees = mesh_degrees(text_after(line, "device mesh with"));
  const auto degree = [&degrees](const char* axis) { return degrees.contains(axis) ? degrees.at(axis) : 1; };
  const double shards =
      1.0 * degree("dp") * degree("dp_shard") * degree("dp_shard_mod_ep") * degree("dp_shard_in_ep") * degree("cp");
  const double gpus = shards * degree("dp_replicate") * degree("tp") * degree("pp");
  if (gpus > 1e9) return false;
  if (torchtitan_.seq_len) *this = {};  // the launch before died ahead of its first step
  torchtitan_.gpus = static_cast<int>(gpus);
  torchtitan_.pipeline_inside_dp = false;
  if (shards > 1) torchtitan_.shard_gpus = static_cast<int>(shards);
  LayoutRequest& layout = torchtitan_.layout;
  layout.tp = degree("tp");
  layout.pp = degree("pp");
  layout.cp = degree("cp");
  layout.sequence_parallel = degree("tp") > 1;
  // By default FSDP keeps a pipeline's weights gathered between its micro batches.
  layout.zero = shards == 1 ? 0 : degree("pp") > 1 ? 2 : 3;
  if (degrees.contains("etp")) layout.etp = degree("etp");
  if (!degrees.contains("dp_shard_in_ep")) {
    layout.ep = degree("ep");
  } else if (degree("tp") == 1) {
    layout.ep = degree("dp_shard_in_ep") * degree("cp");
  }
  return true;
}

// Releases after 0.2 count tokens: "with 8192 tokens per DP rank, 65536 tokens per train step, ...".
void LaunchHeader::take_token_batch(std::string_view line) {
  const std::optional<int> local = leading_count(text_after(line, "initialized with")),
                           global = leading_count(text_after(line, "per DP rank,")),
                           context = leading_count(text_after(line, "context length"));
  if (!local || !context || global < local) return;
  local_batch_ = ceil_div(*local, *context);
  torchtitan_.seq_len = *local / *local_batch_;
  torchtitan_.global_batch = *global / *local * *local_batch_;
}

bool LaunchHeader::take_torchtitan(std::string_view line) {
  const auto says = [line](std::string_view words) { return nccl::has(line, words); };
  if (says("local batch size") && says("sequence length")) {
    local_batch_ = leading_count(text_after(line, "local batch size"));
    torchtitan_.global_batch = leading_count(text_after(line, "global batch size"));
    torchtitan_.seq_len = leading_count(text_after(line, "sequence length"));
  } else if (says("tokens per train step")) {
    take_token_batch(line);
  } else if (says("Using pipeline schedule")) {
    micro_batches_ = leading_count(text_after(text_after(line, "schedule"), " with"));
    stages_ = leading_count(text_after(line, "microbatches and"));
  } else if (says("Applied ") && says(" activation checkpointing")) {
    const std::string mode = normalized(text_after(line, "Applied "));
    torchtitan_.layout.recompute = mode.starts_with("full") ? Recompute::full : Recompute::selective;
  } else if (says("Applied FSDP") || says("Applied HSDP") || says("Applied DDP")) {
    parallelized_ = true;
  } else if (says("Compiling each TransformerBlock")) {
    torchtitan_.compiled = true;
  } else if (says("Swapped to Float8Linear") || says("Swapped to MXLinear") ||
             (says("Float8 ") && says("training active"))) {
    torchtitan_.precision = Precision::fp8;
  } else if (says("Model ") && says(" size: ") && says("total parameters")) {
    torchtitan_.parameters = leading_figure(text_after(line, " size: "));
  } else if (says("CUDA capacity: ")) {
    const std::string_view gpu = text_after(line, "CUDA capacity: ");
    torchtitan_.gpu = clipped(gpu.substr(0, gpu.find(" with ")));
  } else {
    return false;
  }
  return true;
}

LoggedSettings LaunchHeader::settings() const {
  if (!arguments_.empty()) return MegatronArguments{arguments_}.settings();
  LoggedSettings settings = torchtitan_;
  LayoutRequest& layout = settings.layout;
  const std::optional<int> micro_batches = layout.pp == 1 ? 1 : micro_batches_;
  if (local_batch_ && micro_batches && *local_batch_ % *micro_batches == 0)
    layout.micro_batch = *local_batch_ / *micro_batches;
  if (stages_ && layout.pp && *stages_ % *layout.pp == 0) layout.vpp = *stages_ / *layout.pp;
  if (parallelized_ && settings.gpus) {
    layout.recompute = layout.recompute.value_or(Recompute::none);
    settings.compiled = settings.compiled.value_or(false);
  }
  return settings;
}

}  // namespace flopcast::core
