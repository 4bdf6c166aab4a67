#pragma once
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

namespace flopcast::core {

struct ProcessUsage {
  double wall_s, cpu_s, peak_mib;
  int status;
};

// One run of the program on two threads, with its output thrown away.
inline ProcessUsage run_program(std::vector<std::string> words) {
  words.insert(words.begin(), FLOPCAST_PROGRAM);
  words.insert(words.end(), {"--threads", "2", "--format", "json"});
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const Stopwatch watch;
  pid_t child = 0;
  int status = -1;
  rusage usage{};
  if (posix_spawn(&child, argv.front(), &actions, nullptr, argv.data(), environ) == 0) wait4(child, &status, 0, &usage);
  posix_spawn_file_actions_destroy(&actions);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return {watch.wall(), seconds(usage.ru_utime) + seconds(usage.ru_stime), static_cast<double>(usage.ru_maxrss) / 1024,
          WIFEXITED(status) ? WEXITSTATUS(status) : -1};
}

struct Benchmark {
  const char* name;
  double limit_s;
  std::vector<std::string> words;
  int repeats = 5;
  int status = 0;  // that it should end with
  double ProcessUsage::* limited = &ProcessUsage::wall_s;
};

// Prints each one's median run, and gives the exit status: 1 if any fails or is over its limit.
inline int run_benchmarks(const std::vector<Benchmark>& benchmarks) {
  bool within = true;
  for (const Benchmark& each : benchmarks) {
    std::vector<ProcessUsage> runs(each.repeats);
    std::ranges::generate(runs, [&] { return run_program(each.words); });
    std::ranges::sort(runs, {}, each.limited);
    const ProcessUsage& median = runs[each.repeats / 2];
    fmt::print("{}{}: {:.3f} s ({:.3f} s of CPU), {:.0f} MiB; limit {} s{}\n",
               median.status == each.status ? "" : "FAILED: ", each.name, median.wall_s, median.cpu_s, median.peak_mib,
               each.limit_s, each.limited == &ProcessUsage::cpu_s ? " of CPU" : "");
    within = within && median.status == each.status && median.*each.limited <= each.limit_s;
  }
  return within ? 0 : 1;
}

// One of the search tests' scenarios.
inline std::string search_case(const std::string& name) {
  return FLOPCAST_SOURCE_DIR "/tests/search/cases/" + name + ".json";
}

}  // namespace flopcast::core
