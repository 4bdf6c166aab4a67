// Whole runs of the program: the flagship step, a very large cluster, very many micro batches and a layout search.
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <vector>

#include "bench/stopwatch.hpp"

namespace {

constexpr int repeats = 5;

struct Usage {
  double wall_s, cpu_s, peak_mib;
  int status;
};

Usage run(std::vector<std::string> words) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const flopcast::core::Stopwatch watch;
  pid_t child = 0;
  int status = -1;
  rusage usage{};
  if (posix_spawn(&child, argv.front(), &actions, nullptr, argv.data(), environ) == 0) wait4(child, &status, 0, &usage);
  posix_spawn_file_actions_destroy(&actions);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return {watch.wall(), seconds(usage.ru_utime) + seconds(usage.ru_stime), static_cast<double>(usage.ru_maxrss) / 1024,
          status};
}

void measure(const char* name, const char* limit, const std::vector<std::string>& settings) {
  const std::string scenario = FLOPCAST_SOURCE_DIR "/scenarios/llama3-405b-16k.json";
  std::vector<std::string> words = {FLOPCAST_PROGRAM, "simulate", scenario, "--format", "json"};
  for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
  std::vector<Usage> runs(repeats);
  std::ranges::generate(runs, [&] { return run(words); });
  std::ranges::sort(runs, {}, &Usage::wall_s);
  const Usage& median = runs[repeats / 2];
  if (median.status != 0) fmt::print("FAILED: ");
  fmt::print("{}: {:.0f} ms ({:.0f} ms of CPU), {:.0f} MiB; limit {}\n", name, 1e3 * median.wall_s, 1e3 * median.cpu_s,
             median.peak_mib, limit);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): a benchmark may as well abort
  measure("Llama 3 405B on 16,384 GPUs", "100 ms", {});
  measure("The same on 131,072 GPUs", "1 s and 1 GiB", {"cluster.gpus=131072", "training.global_batch=16384"});
  measure("32,768 micro batches a step", "1 s", {"training.global_batch=4194304", "training.layout.recompute=full"});
  measure("Layout search, GPT-3 175B on 4,096 A100s", "2 s",
          {R"(cluster={"gpu": "a100-sxm-80gb", "gpus": 4096})", "model=gpt3-175b",
           R"(training={"seq_len": 2048, "global_batch": 4096})"});
}
