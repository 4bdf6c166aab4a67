#include "tests/support/answers.hpp"

#include <stdexcept>

namespace flopcast::core {

double number_in(const Answer& answer, const std::string& key) {
  const Value* value = answer.data.at_path(key);
  if (value == nullptr || !value->is(Value::Type::number)) throw std::logic_error(key + " is not a number");
  return value->number();
}

std::string headline_of(const Answer& answer) { return std::get<Paragraph>(answer.pages.at(0).blocks.at(0)).text; }

std::string finding_in(const Answer& answer, std::string_view code) {
  for (const Value& finding : answer.data.find("findings")->items()) {
    if (finding.find("code")->text() == code) return finding.find("message")->text();
  }
  return "";
}

}  // namespace flopcast::core
