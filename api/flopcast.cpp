#include "flopcast/flopcast.hpp"

#include <cmath>
#include <mutex>
#include <utility>

#include "engine/commands/request.hpp"
#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/scenario/scenario_writer.hpp"
#include "engine/io/scenario/standard_library.hpp"
#include "engine/io/writers/answer_writer.hpp"
#include "engine/io/writers/csv_writer.hpp"
#include "models/base/version.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast {
namespace {

using Type = core::Value::Type;

// Callers cannot name the core's exceptions.
template <class Action>
auto translating_errors(Action action) {
  try {
    return action();
  } catch (const core::InputError& error) {
    throw InputError(error.what());
  } catch (const core::Cancelled&) {
    throw Cancelled();
  }
}

std::vector<core::Variation> variations_of(const std::vector<Variation>& given) {
  std::vector<core::Variation> variations;
  for (const auto& [key, values] : given) {
    if (values.empty()) throw InputError(key + ": there are no values to try. Give at least one.");
    core::Variation& variation = variations.emplace_back(core::Variation{key});
    for (const std::string& value : values) variation.values.push_back(core::parse_setting_for(key, value, "<vary>"));
  }
  return variations;
}

const core::Value* typed(const core::Answer& answer, const std::string& key, Type type) {
  const core::Value* value = answer.data.at_path(key);
  return value != nullptr && value->is(type) ? value : nullptr;
}

}  // namespace

struct Scenario::Content {
  core::Document document;
  core::SharedLibrary library = std::make_shared<const core::Library>(core::standard_library());

  core::SharedScenario checked() const { return core::checked_scenario(document, *library); }
};

struct Report::Content {
  core::Outcome outcome;
  bool exact = false;
};

struct Simulator::State {
  std::mutex turn, telling;
  core::Context context;

  Report answer(const char* task, const std::function<core::Request()>& request, bool exact = false) {
    const std::lock_guard lock(turn);
    context.resume();
    context.progress(task, 0);
    Report report(std::make_shared<Report::Content>(
        Report::Content{translating_errors([&] { return core::run(request(), context); }), exact}));
    if (report.content_->outcome.interrupted) throw Cancelled(report);
    context.progress(task, 1);
    return report;
  }
};

Scenario::Scenario(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

Scenario Scenario::load(const std::string& path) {
  return Scenario(std::make_shared<Content>(Content{translating_errors([&] { return core::load_document(path); })}));
}

Scenario Scenario::parse(const std::string& json) {
  const auto parse = [&] { return core::parse_document(core::decoded(json), "<scenario>"); };
  return Scenario(std::make_shared<Content>(Content{translating_errors(parse)}));
}

Scenario& Scenario::set(const std::string& key, const std::string& value) {
  Content changed = *content_;
  translating_errors([&] { core::apply_setting(changed.document, key, value, "<set>"); });
  content_ = std::make_shared<Content>(std::move(changed));
  return *this;
}

Scenario& Scenario::set(const std::string& key, double value) {
  if (!std::isfinite(value))
    throw InputError(key + ": " + std::to_string(value) + " is not a finite number. Give one.");
  return set(key, core::Value(value).brief());
}

std::string Scenario::json() const {
  return core::scenario_text({.own = content_->document.merged()}, "", "<scenario>");
}

Report::Report(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

bool Report::workable() const { return content_->outcome.answer.workable; }

std::optional<double> Report::number(const std::string& key) const {
  const core::Value* value = typed(content_->outcome.answer, key, Type::number);
  return value != nullptr ? std::optional(value->number()) : std::nullopt;
}

std::optional<bool> Report::flag(const std::string& key) const {
  const core::Value* value = typed(content_->outcome.answer, key, Type::flag);
  return value != nullptr ? std::optional(value->flag()) : std::nullopt;
}

std::optional<std::string> Report::text(const std::string& key) const {
  const core::Value* value = typed(content_->outcome.answer, key, Type::text);
  return value != nullptr ? std::optional(value->text()) : std::nullopt;
}

std::vector<std::string> Report::keys() const {
  std::vector<std::string> keys;
  for (const core::Member& leaf : core::flattened(content_->outcome.answer.data)) keys.push_back(leaf.key);
  return keys;
}

std::size_t Report::count(const std::string& key) const {
  const core::Value* value = typed(content_->outcome.answer, key, Type::list);
  return value != nullptr ? value->items().size() : 0;
}

std::vector<Scenario> Report::designs() const {
  std::vector<Scenario> scenarios;
  const auto library = std::make_shared<const core::Library>(core::standard_library());
  for (const core::ListedDesign& design : content_->outcome.designs)
    scenarios.push_back(
        Scenario(std::make_shared<Scenario::Content>(Scenario::Content{design.scenario->document, library})));
  return scenarios;
}

std::string Report::write(Format format) const {
  const core::Outcome& outcome = content_->outcome;
  if (format == Format::text) return core::written(outcome.answer, core::Format::text);
  if (format == Format::json) return core::written(outcome.answer, core::Format::json);
  if (format == Format::csv) return core::written(outcome.answer, core::Format::csv);
  if (!outcome.report) return core::html_report(outcome);
  // Only pictures need a simulation's curves and timelines, so they are worked out here.
  core::Context context;
  const core::Request pictured = core::SimulateRequest{outcome.scenario, {core::Depth::charts, content_->exact}};
  return core::html_report(translating_errors([&] { return core::run(pictured, context); }));
}

void Report::save(const std::string& path, Format format) const { core::write_file(path, write(format)); }

void Report::save_workbook(const std::string& path) const { core::write_workbook(path, content_->outcome); }

Cancelled::Cancelled(std::optional<Report> partial) : std::runtime_error("cancelled"), partial_(std::move(partial)) {}

Simulator::Simulator(Progress on_progress) : state_(std::make_unique<State>()) {
  if (!on_progress) return;
  state_->context.on_progress = [this, tell = std::move(on_progress)](std::string_view task, double share) {
    const std::lock_guard lock(state_->telling);
    tell(std::string(task), share);
  };
}

Simulator::~Simulator() = default;

Report Simulator::simulate(const Scenario& scenario, Mode mode) {
  const core::Options options{core::Depth::report, mode == Mode::exact};
  return state_->answer(
      "Simulating", [&] { return core::SimulateRequest{scenario.content_->checked(), options}; }, options.exact);
}

Report Simulator::compare(const std::vector<Scenario>& scenarios, const std::vector<Variation>& variations) {
  if (scenarios.empty()) throw InputError("compare was given no scenario. Give two or more, or one and a variation.");
  return state_->answer("Comparing", [&] {
    // As deep as a workbook of it would need.
    core::CompareRequest request{
        scenarios.front().content_->library, {}, variations_of(variations), core::Depth::report};
    for (const Scenario& scenario : scenarios) request.documents.push_back(scenario.content_->document);
    return request;
  });
}

Report Simulator::sweep(const Scenario& scenario, const std::vector<Variation>& variations,
                        const SweepOptions& options) {
  return state_->answer("Sweeping", [&] {
    core::SweepRequest request{.library = scenario.content_->library,
                               .document = scenario.content_->document,
                               .variations = variations_of(variations),
                               .shard = {options.shard, options.shards},
                               .columns = options.columns,
                               .journal = options.journal};
    if (options.on_row) request.on_row = [&options](const core::Value& row) { options.on_row(core::json_line(row)); };
    return request;
  });
}

Report Simulator::plan(const Scenario& scenario) {
  return state_->answer("Planning", [&] { return core::PlanRequest{scenario.content_->checked()}; });
}

Report Simulator::check(const Scenario& scenario, const std::optional<std::string>& log) {
  return state_->answer("Checking", [&] { return core::CheckRequest{scenario.content_->checked(), log}; });
}

void Simulator::cancel() noexcept { state_->context.cancel(); }

Report simulate(const Scenario& scenario, Mode mode) { return Simulator().simulate(scenario, mode); }

Report compare(const std::vector<Scenario>& scenarios, const std::vector<Variation>& variations) {
  return Simulator().compare(scenarios, variations);
}

Report sweep(const Scenario& scenario, const std::vector<Variation>& variations, const SweepOptions& options) {
  return Simulator().sweep(scenario, variations, options);
}

Report plan(const Scenario& scenario) { return Simulator().plan(scenario); }

Report check(const Scenario& scenario, const std::optional<std::string>& log) {
  return Simulator().check(scenario, log);
}

std::string version() { return std::string(core::program_version()); }

}  // namespace flopcast
