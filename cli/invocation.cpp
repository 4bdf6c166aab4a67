#include "cli/invocation.hpp"

#include <fmt/core.h>

#include "cli/terminal.hpp"
#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/scenario/scenario_paths.hpp"
#include "engine/io/scenario/standard_library.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {

void apply_settings(const Arguments& arguments, Document& document) {
  for (const std::string& setting : arguments.texts("set")) {
    const std::size_t equals = setting.find('=');
    if (equals == setting.npos) {
      throw InputError(
          "--set", fmt::format("\"{}\" has no value. Write KEY=VALUE, such as cluster.gpus=512.", clipped(setting)));
    }
    apply_setting(document, trimmed(setting.substr(0, equals)), setting.substr(equals + 1), "--set");
  }
}

Invocation::Invocation() = default;
Invocation::~Invocation() = default;

const SharedLibrary& Invocation::library() {
  if (!library_) library_ = std::make_shared<const Library>(standard_library());
  return library_;
}

Document Invocation::load(const std::string& path) {
  const std::string name = shown_path(path);
  if (!scenario_texts_.contains(name)) scenario_texts_[name] = read_text(path, most_json_bytes);
  Document document = parse_document(scenario_texts_[name], path);
  apply_settings(arguments, document);
  outputs.protect(path);
  for (const std::string& file : files_named(document)) outputs.protect(file);
  return document;
}

std::vector<Document> Invocation::documents() {
  std::vector<Document> all;
  for (const std::string& path : arguments.texts("SCENARIO")) all.push_back(load(path));
  return all;
}

Document Invocation::document() {
  if (arguments.has("SCENARIO")) return load(arguments.texts("SCENARIO").front());
  Document empty;
  apply_settings(arguments, empty);
  return empty;
}

SharedScenario Invocation::scenario() { return checked_scenario(document(), *library()); }

Outcome Invocation::run(const Request& request) {
  if (!watch_) watch_ = std::make_unique<Watch>(context_);
  return core::run(request, context_);
}

ExitStatus Invocation::answer(const Request& request) {
  const Outcome outcome = run(request);
  save_report(outcome);
  save_workbook(outcome);
  return print(outcome.answer);
}

ExitStatus Invocation::print(const Answer& answer) {
  write(written(answer, format));
  return answer.workable ? ExitStatus::done : ExitStatus::unworkable;
}

void Invocation::write(std::string_view text) {
  if (watch_) watch_->clear_bar();
  write_output(text);
}

void Invocation::tell(std::string_view message) {
  if (watch_) watch_->clear_bar();
  write_error(fmt::format("{}\n", message));
}

Notify Invocation::notify() {
  return [this](std::string_view message) { tell(message); };
}

void Invocation::save(std::string_view option, std::string_view bytes) {
  const std::string path = arguments.text(option).value();
  write_file(path, bytes);
  tell("Wrote " + path);
}

void Invocation::save_report(const Outcome& outcome) {
  if (arguments.has("report")) save("report", html_report(outcome));
}

void Invocation::save_workbook(const Outcome& outcome, std::string_view option) {
  if (const std::optional<std::string> path = arguments.text(option)) {
    write_workbook(*path, outcome);
    tell("Wrote " + *path);
  }
}

const std::string* Invocation::scenario_text(const std::string& shown_path) const {
  const auto found = scenario_texts_.find(shown_path);
  return found == scenario_texts_.end() ? nullptr : &found->second;
}

}  // namespace flopcast::core
