#include "engine/io/writers/answer_writer.hpp"

#include "engine/io/json/json.hpp"
#include "engine/io/writers/csv_writer.hpp"
#include "engine/io/writers/text_writer.hpp"

namespace flopcast::core {

namespace {

// So that it can be pasted into a file.
Value with_scenarios_whole(Value rows) {
  for (Value& row : rows.items()) {
    if (Value* scenario = row.find("scenario")) *scenario = json_line(*scenario);
  }
  return rows;
}

}  // namespace

std::string written(const Answer& answer, Format format) {
  if (format == Format::text) return answer_text(answer);
  if (format == Format::json) return json_text(answer.data);
  // With no rows, the rest of the data says why.
  const Value* rows = answer.rows_key.empty() ? nullptr : answer.data.at_path(answer.rows_key);
  return rows != nullptr && !rows->items().empty() ? csv_rows(with_scenarios_whole(*rows)) : csv_pairs(answer.data);
}

}  // namespace flopcast::core
