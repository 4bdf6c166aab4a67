#include "engine/io/writers/answer_writer.hpp"

#include "engine/io/json/json.hpp"
#include "engine/io/writers/csv_writer.hpp"
#include "engine/io/writers/text_writer.hpp"

namespace flopcast::core {

std::string written(const Answer& answer, Format format) {
  if (format == Format::text) return answer_text(answer);
  if (format == Format::json) return json_text(answer.data);
  // With no rows, the rest of the data says why.
  const Value* rows = answer.rows_key.empty() ? nullptr : answer.data.at_path(answer.rows_key);
  return rows != nullptr && !rows->items().empty() ? csv_rows(*rows) : csv_pairs(answer.data);
}

}  // namespace flopcast::core
