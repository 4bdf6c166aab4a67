#pragma once
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

// Flopcast's supported API. Keys are the dotted paths of the scenario format and of `--format json`.
//
//   auto scenario = flopcast::Scenario::load("cluster.json");
//   scenario.set("cluster.fabric.transport", "roce");
//   std::optional<double> days = flopcast::simulate(scenario).number("run.days.p50");
//
// Scenarios and reports are values. Threads may share one that none of them changes.
#pragma GCC visibility push(default)
namespace flopcast {

// Bad input. The message has a line for each problem, with its place and its remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class Format { text, json, csv, html };
enum class Mode { folded, exact };

class Report;
class Simulator;

class Scenario {
 public:
  // These throw InputError for what is not a scenario's JSON. Keys and values are checked when it is used.
  static Scenario load(const std::string& path);
  // Paths in `json` are relative to the working directory.
  static Scenario parse(const std::string& json);

  // As --set: `value` is JSON if it is JSON, and otherwise text. "null" brings back the default.
  Scenario& set(const std::string& key, const std::string& value);
  Scenario& set(const std::string& key, double value);
  template <class Switch, std::enable_if_t<std::is_same_v<Switch, bool>, int> = 0>
  Scenario& set(const std::string& key, Switch value) {
    return set(key, value ? "true" : "false");
  }

  // Everything given, with `extends` followed. `parse` reads it back.
  std::string json() const;

 private:
  struct Content;
  explicit Scenario(std::shared_ptr<const Content> content);
  friend class Report;
  friend class Simulator;

  std::shared_ptr<const Content> content_;
};

// What the command of the same name prints.
class Report {
 public:
  // False where the command gives exit status 3, as for a design that cannot work. The findings say why.
  bool workable() const;

  // Such as "step.mfu" or "findings.0.message". These give nothing for a key that does not apply or has another type.
  std::optional<double> number(const std::string& key) const;
  std::optional<bool> flag(const std::string& key) const;
  std::optional<std::string> text(const std::string& key) const;
  std::vector<std::string> keys() const;
  // The length of a list, such as a sweep's "rows"; 0 if the key is not a list's.
  std::size_t count(const std::string& key) const;
  // Those of a comparison or a plan, in the order of its "designs".
  std::vector<Scenario> designs() const;

  std::string write(Format format) const;
  // These replace the file only with a complete one, and throw std::system_error.
  void save(const std::string& path, Format format) const;
  void save_workbook(const std::string& path) const;

 private:
  struct Content;
  explicit Report(std::shared_ptr<const Content> content);
  friend class Simulator;

  std::shared_ptr<const Content> content_;
};

// As --vary. Each value is read as `Scenario::set` reads text.
struct Variation {
  std::string key;
  std::vector<std::string> values;
};

struct SweepOptions {
  std::vector<std::string> columns;  // further figures for each row, by their keys in a simulation's report
  int shard = 1, shards = 1;         // as --shard I/N
  // A file that keeps the rows as they finish, from which the same sweep resumes. It is removed at the end.
  std::string journal;
  // Each new row in order, as a line of JSON, on one thread at a time.
  std::function<void(const std::string& json)> on_row;
};

// A call was stopped by `Simulator::cancel`.
class Cancelled : public std::runtime_error {
 public:
  explicit Cancelled(std::optional<Report> partial = std::nullopt);
  // A plan's best designs so far, or a sweep's rows so far.
  const std::optional<Report>& partial() const { return partial_; }

 private:
  std::optional<Report> partial_;
};

// Keeps the results of the simulation's stages between calls, reports progress, and can be cancelled. Threads may share
// one: their calls take turns, and each uses all the cores.
class Simulator {
 public:
  // `share` of the task runs from 0 to 1. It is called on any thread, but on one at a time, and of the simulator's
  // functions it may call only `cancel`.
  using Progress = std::function<void(const std::string& task, double share)>;

  explicit Simulator(Progress on_progress = {});
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;
  ~Simulator();

  // These throw InputError and Cancelled.
  Report simulate(const Scenario& scenario, Mode mode = Mode::folded);
  // Each scenario at each combination of the variations.
  Report compare(const std::vector<Scenario>& scenarios, const std::vector<Variation>& variations = {});
  Report sweep(const Scenario& scenario, const std::vector<Variation>& variations, const SweepOptions& options = {});
  Report plan(const Scenario& scenario);
  // `log` is a file of nccl-tests' output. Without one, the report lists the tests to run.
  Report check(const Scenario& scenario, const std::optional<std::string>& log = std::nullopt);

  // Stops the call under way, from any thread. Later calls run as usual.
  void cancel() noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Each on a simulator of its own. They throw InputError.
Report simulate(const Scenario& scenario, Mode mode = Mode::folded);
Report compare(const std::vector<Scenario>& scenarios, const std::vector<Variation>& variations = {});
Report sweep(const Scenario& scenario, const std::vector<Variation>& variations, const SweepOptions& options = {});
Report plan(const Scenario& scenario);
Report check(const Scenario& scenario, const std::optional<std::string>& log = std::nullopt);

std::string version();

}  // namespace flopcast
#pragma GCC visibility pop
