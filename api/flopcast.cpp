#include "flopcast/flopcast.hpp"

#include <cmath>
#include <utility>

#include "engine/io/files/text_file.hpp"
#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/scenario/scenario_writer.hpp"
#include "engine/io/scenario/standard_library.hpp"
#include "engine/io/writers/answer_writer.hpp"
#include "engine/io/writers/csv_writer.hpp"
#include "engine/io/writers/html.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/study/report.hpp"
#include "models/base/version.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast {
namespace {

using Type = core::Value::Type;

// Callers cannot name the core's exception.
template <class Action>
auto translating_errors(Action action) {
  try {
    return action();
  } catch (const core::InputError& error) {
    throw InputError(error.what());
  }
}

core::Answer answer_to(const core::Resolved& resolved, const core::Options& options) {
  core::Context context;
  return translating_errors([&] { return core::present(resolved, core::simulate(resolved, options, context)); });
}

const core::Value* typed(const core::Answer& answer, const std::string& key, Type type) {
  const core::Value* value = answer.data.at_path(key);
  return value != nullptr && value->is(type) ? value : nullptr;
}

}  // namespace

struct Scenario::Content {
  core::Document document;
  core::Library library = core::standard_library();
};

struct Report::Content {
  core::Resolved scenario;
  bool exact = false;
  core::Answer answer;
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

bool Report::workable() const { return content_->answer.workable; }

std::optional<double> Report::number(const std::string& key) const {
  const core::Value* value = typed(content_->answer, key, Type::number);
  return value != nullptr ? std::optional(value->number()) : std::nullopt;
}

std::optional<bool> Report::flag(const std::string& key) const {
  const core::Value* value = typed(content_->answer, key, Type::flag);
  return value != nullptr ? std::optional(value->flag()) : std::nullopt;
}

std::optional<std::string> Report::text(const std::string& key) const {
  const core::Value* value = typed(content_->answer, key, Type::text);
  return value != nullptr ? std::optional(value->text()) : std::nullopt;
}

std::vector<std::string> Report::keys() const {
  std::vector<std::string> keys;
  for (const core::Member& leaf : core::flattened(content_->answer.data)) keys.push_back(leaf.key);
  return keys;
}

std::string Report::write(Format format) const {
  const auto& [scenario, exact, answer] = *content_;
  // Only pictures need the curves and timelines, so they are worked out here.
  if (format == Format::html) return core::html_report(answer_to(scenario, {core::Depth::charts, exact}), scenario);
  if (format == Format::text) return core::written(answer, core::Format::text);
  return core::written(answer, format == Format::json ? core::Format::json : core::Format::csv);
}

void Report::save(const std::string& path, Format format) const { core::write_file(path, write(format)); }

Report simulate(const Scenario& scenario, Mode mode) {
  const Scenario::Content& given = *scenario.content_;
  Report::Content content{translating_errors([&] { return core::resolve(given.document, given.library); }),
                          mode == Mode::exact};
  content.answer = answer_to(content.scenario, {core::Depth::report, content.exact});
  return Report(std::make_shared<Report::Content>(std::move(content)));
}

std::string version() { return std::string(core::program_version()); }

}  // namespace flopcast
