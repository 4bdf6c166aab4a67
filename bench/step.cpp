// Whole runs of `simulate`: given layouts, layout searches, and fabrics on which both are hard.
#include "bench/whole_run.hpp"

int main() {  // NOLINT(bugprone-exception-escape): a benchmark may as well abort
  using namespace flopcast::core;
  const auto simulate = [](const std::string& scenario, const std::vector<std::string>& settings = {}) {
    std::vector<std::string> words = {"simulate", scenario};
    for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
    return words;
  };
  const std::string flagship = FLOPCAST_SOURCE_DIR "/scenarios/llama3-405b-16k.json",
                    moe = search_case("deepseek-plan");
  return run_benchmarks({
      {"Llama 3 405B on 16,384 GPUs", 0.1, simulate(flagship)},
      {"The same on 131,072 GPUs", 0.2, simulate(flagship, {"cluster.gpus=131072", "training.global_batch=16384"})},
      {"32,768 micro batches a step", 1,
       simulate(flagship, {"training.global_batch=4194304", "training.layout.recompute=full"})},
      {"DeepSeek-V3 scattered over 2,048 GPUs on RoCE", 2,
       simulate(moe, {"cluster.fabric.transport=roce", "training.placement=random",
                      R"(training.layout={"tp": 1, "pp": 16, "ep": 64, "vpp": 1, "cp": 1, "micro_batch": 1, "zero": 1,
                                          "recompute": "full"})"})},
      {"Layout search, GPT-3 175B on 4,096 A100s", 0.3,
       simulate(flagship, {R"(cluster={"gpu": "a100-sxm-80gb", "gpus": 4096})", "model=gpt3-175b",
                           R"(training={"seq_len": 2048, "global_batch": 4096})"})},
      {"Layout search, DeepSeek-V3 on 16,384 GPUs", 2, simulate(moe, {"cluster.gpus=16384"})},
      {"Layout search, 512 GPUs on 25G TCP", 5, simulate(search_case("search-tcp")), 3},
      {"Layout search, 4,096 GPUs on 4:1 TCP", 5, simulate(search_case("search-tcp-4096")), 3},
      {"A capped and faulty cluster of 72 GPUs, with jobs", 5, simulate(search_case("slow-72")), 3},
      {"100,032 GPUs scattered on TCP", 5, simulate(search_case("slow-100k")), 3},
  });
}
