#include "tests/support/scenarios.hpp"

#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/scenario/standard_library.hpp"

namespace flopcast::core {

const Library& test_library() {
  static const Library library = standard_library();
  return library;
}

Resolved resolved_of(std::string_view json, std::initializer_list<std::string> settings) {
  Document document = parse_document(json, "test.json");
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    document.set(setting.substr(0, equals), parse_setting(setting.substr(equals + 1)));
  }
  return resolve(document, test_library());
}

Scenario scenario_of(std::string_view json, std::initializer_list<std::string> settings) {
  return resolved_of(json, settings).scenario;
}

}  // namespace flopcast::core
