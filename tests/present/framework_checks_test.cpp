// The frameworks' own start-up checks, restated over the printed words alone, so that they share nothing with the rules
// that the search follows.
#include <fmt/core.h>
#include <map>

#include "engine/present/report/framework_flags.hpp"
#include "engine/study/training/layout_search.hpp"
#include "models/base/spelling.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/layouts.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

class Launch {
 public:
  explicit Launch(const FrameworkFlags& printed) : environment(printed.environment) {
    std::string* value = nullptr;
    for (const std::string_view word : split(printed.flags, ' ')) {
      if (word.starts_with("--")) {
        need(!has(std::string(word.substr(2))), "a flag is given once");
        value = &values_[std::string(word.substr(2))];
      } else {
        *value = word;
      }
    }
  }

  bool has(const std::string& flag) const { return values_.contains(flag); }
  std::string text(const std::string& flag) const { return has(flag) ? values_.at(flag) : ""; }
  int number(const std::string& flag, int fallback = 1) const { return has(flag) ? std::stoi(text(flag)) : fallback; }
  void need(bool holds, const char* what) {
    if (!holds) failed += std::string(what) + "; ";
  }

  std::string environment, failed;

 private:
  std::map<std::string, std::string> values_;
};

// Gives the chunks of each stage.
int megatron_pipeline_checks(Launch& args, int layers, int pp) {
  if (!args.has("pipeline-model-parallel-layout")) {
    const int vpp = args.number("num-virtual-stages-per-pipeline-rank");
    layers += args.has("account-for-embedding-in-pipeline-split") + args.has("account-for-loss-in-pipeline-split");
    args.need(layers % (pp * vpp) == 0, "the stages divide the layers");
    return vpp;
  }
  args.need(!args.has("num-virtual-stages-per-pipeline-rank"), "one way to give virtual stages");
  const std::string layout = args.text("pipeline-model-parallel-layout");
  args.need(layout.starts_with("'E") && layout.ends_with("L'"), "the layout runs from embedding to loss");
  const std::vector<std::string_view> stages = split(layout, '|');
  for (const std::string_view stage : stages) {
    const std::size_t times = stage.find('*');
    layers -= times != stage.npos ? std::stoi(std::string(stage.substr(times + 1))) : contains(stage, "t");
  }
  args.need(layers == 0, "the layout has every layer");
  args.need(count_of(stages) % pp == 0, "pp divides the layout");
  return count_of(stages) / pp;
}

void megatron_checks(Launch& args, const Transformer& model, int world, bool blackwell) {
  const int tp = args.number("tensor-model-parallel-size"), cp = args.number("context-parallel-size"),
            pp = args.number("pipeline-model-parallel-size"), ep = args.number("expert-model-parallel-size"),
            etp = args.number("expert-tensor-parallel-size", tp), seq = args.number("seq-length");
  const int dp = world / (tp * cp * pp), at_once = dp * args.number("micro-batch-size");
  const bool fsdp = args.has("use-megatron-fsdp"), sequence_parallel = args.has("sequence-parallel");
  const bool one_connection = args.environment == "CUDA_DEVICE_MAX_CONNECTIONS=1";
  args.need(world % (tp * cp * pp) == 0 && world % (etp * ep * pp) == 0, "the degrees divide the world");
  args.need(args.number("global-batch-size") % at_once == 0, "whole micro batches");
  args.need(model.heads % tp == 0 && (model.kv_heads % tp == 0 || tp % model.kv_heads == 0), "tp suits the heads");
  args.need(cp == 1 || seq % (2 * cp) == 0, "2 cp divides the sequence");
  args.need(!sequence_parallel || seq % (cp * tp) == 0, "tp divides a rank's sequence");
  args.need(!args.has("tp-comm-overlap") || sequence_parallel, "overlap needs sequence parallelism");
  args.need(!args.has("overlap-param-gather") ||
                (args.has("overlap-grad-reduce") && (fsdp || args.has("use-distributed-optimizer"))),
            "param gather needs grad reduce and a distributed optimizer");
  args.need(fsdp == (args.text("ckpt-format") == "fsdp_dtensor"), "FSDP goes with its checkpoint format");
  args.need(!fsdp || !one_connection, "FSDP forbids one connection");
  args.need(blackwell || tp * cp == 1 || one_connection, "tp and cp need one connection");
  const int instances = args.number("num-distributed-optimizer-instances");
  args.need(dp * cp % instances == 0 && (instances == 1 || args.has("use-distributed-optimizer")), "instances");
  args.need(!args.has("use-tp-pp-dp-mapping") || pp == 1 || world / (etp * ep * pp) == dp, "the experts' dp is dp");
  args.need(args.has("recompute-method") == (args.text("recompute-granularity") == "full"), "a method only for full");
  const int vpp = megatron_pipeline_checks(args, model.layers, pp);
  if (vpp > 1)
    args.need(pp > 1 && args.number("global-batch-size") / at_once % pp == 0, "whole groups of micro batches");
  if (!model.is_moe()) return args.need(model.ffn_hidden % tp == 0, "tp divides the MLP");
  args.need(model.experts % ep == 0 && model.expert_ffn_hidden % etp == 0, "ep and etp divide the experts");
  args.need(tp == 1 || sequence_parallel, "MoE with tp needs sequence parallelism");
  args.need(args.text("moe-token-dispatcher-type") == (ep > 1 ? "flex" : "alltoall"),
            "the dispatcher that was simulated");
  args.need(!args.has("overlap-moe-expert-parallel-comm") ||
                (ep > 1 && (pp == 1 || vpp > 1) && !args.has("recompute-method")),
            "overlapped dispatch needs ep, an interleaved pipeline and no full recomputation");
  args.need(args.has("moe-grouped-gemm") == args.has("bf16"), "grouped GEMM, which needs bf16");
  args.need(ep == 1 || !args.has("fp16"), "no expert parallelism in fp16");
}

void torchtitan_checks(Launch& args, const Transformer& model, int world) {
  const auto degree = [&](const char* axis) { return args.number(fmt::format("parallelism.{}_degree", axis)); };
  const int replicate = degree("data_parallel_replicate"), shard = degree("data_parallel_shard"),
            tp = degree("tensor_parallel"), cp = degree("context_parallel"), pp = degree("pipeline_parallel"),
            ep = degree("expert_parallel"), etp = degree("expert_tensor_parallel");
  const int local = args.number("training.local_batch_size");
  args.need(replicate * shard * cp * tp * pp == world, "the degrees make the world");
  args.need(args.number("training.global_batch_size") % (local * replicate * shard) == 0, "whole local batches");
  args.need(args.number("training.seq_len") % (tp * 2 * cp) == 0, "2 tp cp divides the sequence");
  args.need(model.heads % tp == 0 && model.kv_heads % tp == 0, "tp divides the heads");
  args.need(shard * cp > 1 || replicate == 1 || replicate == world, "DDP is one-dimensional");
  args.need(!args.has("model.converters") || args.text("model.converters") == "quantize.linear.float8", "converter");
  if (ep > 1 && etp == tp) args.need(ep % cp == 0 && shard * cp % ep == 0, "ep borrows cp");
  if (ep > 1 && etp != tp) args.need(etp == 1 && ep % (cp * tp) == 0 && shard * cp * tp % ep == 0, "ep borrows tp");
  if (pp == 1) return;
  const int size = args.number("parallelism.pipeline_parallel_microbatch_size"), micro_batches = local / size;
  const std::string schedule = args.text("parallelism.pipeline_parallel_schedule");
  const bool single = schedule == "1F1B" || schedule == "GPipe";
  const int each = args.number("parallelism.pipeline_parallel_layers_per_stage", 0);
  const int stages = each > 0 ? (model.layers + 2 + each - 1) / each : single ? pp : 2 * pp;
  args.need(local % size == 0, "whole micro batches");
  args.need(stages % pp == 0 && single == (stages == pp) && stages <= model.layers + 2, "pp divides the stages");
  args.need(!single || micro_batches >= stages, "a micro batch for each stage");
  args.need(schedule != "Interleaved1F1B" || micro_batches % std::max(1, micro_batches / pp) == 0, "equal rounds");
}

std::string start_up_failures(const TrainingJob& job) {
  const std::optional<FrameworkFlags> flags = framework_flags(job, true);
  if (!flags) return "no flags";
  Launch launch(*flags);
  if (flags->framework == "torchtitan") {
    torchtitan_checks(launch, job.model, job.layout.gpus());
  } else {
    megatron_checks(launch, job.model, job.layout.gpus(), job.machine.gpu.id == "b200");
  }
  return launch.failed.empty() ? "" : fmt::format("{}in {}", launch.failed, flags->flags);
}

// Calls `visit` with the layout space of each of 32 jobs.
template <class Visit>
void for_varied_jobs(Visit visit) {
  for (const char* stack : {"megatron-core", "fsdp-compile"}) {
    for (const auto& [model, gpus] : {std::pair{R"("llama3-8b")", 16},
                                      {R"({"base": "llama3-70b", "layers": 21})", 24},
                                      {R"({"base": "mixtral-8x7b", "layers": 10})", 32},
                                      {R"({"base": "qwen3-235b-a22b", "layers": 6})", 16}}) {
      for (const auto& [gpu, training] :
           {std::pair{"h100-sxm", R"("global_batch": 48, "seq_len": 4096, "precision": "fp8")"},
            {"b200", R"("global_batch": 4, "seq_len": 32768)"},
            {"h200-sxm", R"("global_batch": 24, "seq_len": 2052, "rank_order": "tp-cp-pp-dp")"},
            {"a100-sxm-80gb", R"("global_batch": 16, "seq_len": 2048, "precision": "fp16")"}}) {
        const std::string json =
            fmt::format(R"({{"cluster": {{"gpu": "{}", "gpus": {}}}, "model": {}, "training": {{"stack": "{}", {}}}}})",
                        gpu, gpus, model, stack, training);
        CAPTURE(json);
        Scenario scenario = scenario_of(json);
        if (!scenario.model->is_moe() && scenario.training.precision == Precision::fp16)
          scenario.training.shard_gpus = 4;
        visit(LayoutSpace(scenario.cluster, *scenario.model, scenario.training));
      }
    }
  }
}

TEST_CASE("The layouts that a search returns pass their framework's own checks", "[flags]") {
  int layouts = 0;
  for_varied_jobs([&](const LayoutSpace& space) {
    Context context;
    for (const RankedLayout& found : fastest_layouts(space, 10, 1, context).best) {
      const std::string failures = start_up_failures(space.job(found.layout));
      INFO(failures);
      CHECK(failures.empty());
      ++layouts;
    }
  });
  CHECK(layouts > 250);
}

TEST_CASE("So does every layout that a search could return", "[flags]") {
  int layouts = 0;
  for_varied_jobs([&](const LayoutSpace& space) {
    std::string first_failure;
    for (const Layout& layout : all_layouts(space)) {
      // Recomputation is bound up with no other choice.
      if (!first_failure.empty() || layout.recompute != Recompute::selective) continue;
      first_failure = start_up_failures(space.job(layout));
      ++layouts;
    }
    INFO(first_failure);
    CHECK(first_failure.empty());
  });
  CHECK(layouts > 5000);
}

TEST_CASE("A layout that the user fixes and the framework refuses is simulated, with a finding and no flags",
          "[flags]") {
  const auto [stack, layout, reason] = GENERATE(table<std::string, std::string, std::string>({
      {"megatron-core", R"({"tp": 2, "zero": 3})", "CUDA_DEVICE_MAX_CONNECTIONS"},
      {"fsdp", R"({"tp": 16})", "KV heads"},
      {"fsdp", R"({"tp": 1, "pp": 4, "vpp": 4})", "pp x vpp"},  // 34 layers make 12 stages of 3, or 17 of 2
  }));
  const Scenario scenario =
      scenario_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "model": "llama3-8b"})",
                  {"training.stack=" + stack, "training.layout=" + layout, "training.global_batch=32"});
  Context context;
  const TrainingResult result =
      study_training({scenario.cluster, {*scenario.model, scenario.training}}, {Depth::figures}, context);
  CHECK(result.step.time > Seconds{});
  const auto finding = std::ranges::find(result.findings, "framework_refuses", &Finding::code);
  REQUIRE(finding != result.findings.end());
  CHECK(contains(finding->message, reason));
  CHECK_FALSE(framework_flags({scenario.cluster, *scenario.model, scenario.training, result.layout}, false));
}

}  // namespace
}  // namespace flopcast::core
