#pragma once
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

// Flopcast's supported API. Keys are the dotted paths of the scenario format and of `simulate --format json`.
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

class Scenario {
 public:
  // These throw InputError for what is not a scenario's JSON. Keys and values are checked by `simulate`.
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
  friend Report simulate(const Scenario& scenario, Mode mode);

  std::shared_ptr<const Content> content_;
};

class Report {
 public:
  // False for a design that cannot work; the findings say why.
  bool workable() const;

  // Such as "step.mfu" or "findings.0.message". These give nothing for a key that does not apply or has another type.
  std::optional<double> number(const std::string& key) const;
  std::optional<bool> flag(const std::string& key) const;
  std::optional<std::string> text(const std::string& key) const;
  std::vector<std::string> keys() const;

  std::string write(Format format) const;
  // Replaces the file only with a complete one. Throws std::system_error.
  void save(const std::string& path, Format format) const;

 private:
  struct Content;
  explicit Report(std::shared_ptr<const Content> content);
  friend Report simulate(const Scenario& scenario, Mode mode);

  std::shared_ptr<const Content> content_;
};

// Throws InputError.
Report simulate(const Scenario& scenario, Mode mode = Mode::folded);

std::string version();

}  // namespace flopcast
#pragma GCC visibility pop
