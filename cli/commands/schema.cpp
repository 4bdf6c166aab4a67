#include "cli/command.hpp"
#include "engine/io/json/json.hpp"
#include "engine/io/scenario/json_schema.hpp"
#include "engine/io/scenario/scenario_reference.hpp"
#include "engine/io/writers/csv_writer.hpp"
#include "models/scenario/scenario.hpp"

namespace flopcast::core {
namespace {

std::string description(Invocation& invocation) {
  if (invocation.format == Format::text) return scenario_reference(Scenario::record());
  if (invocation.format == Format::csv) return csv_rows(scenario_keys(Scenario::record()));
  return json_text(json_schema(Scenario::record(), invocation.library()->catalog));
}

ExitStatus run_schema(Invocation& invocation) {
  invocation.write(description(invocation));
  return ExitStatus::done;
}

}  // namespace

Command schema_command() {
  return {
      .name = "schema",
      .summary = "Describe every key of a scenario.",
      .details =
          "As JSON this is a JSON Schema, which editors use to complete and check keys; as text, the reference page.",
      .examples = {"flopcast schema > scenario.schema.json", "flopcast schema --format text"},
      .default_format = Format::json,
      .run = run_schema};
}

}  // namespace flopcast::core
