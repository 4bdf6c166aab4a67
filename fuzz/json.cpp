#include "engine/io/json/json.hpp"
#include "engine/io/files/text_file.hpp"
#include "fuzz/target.hpp"

using namespace flopcast::core;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) {
    const std::string text = decoded(bytes);
    insist(text.find('\r') == text.npos);

    const Value value = parse_json(text, "input");
    insist(value.origin.begin < value.origin.end && value.origin.end <= text.size());
    try {
      const Value saved = parse_json(json_text(value), "output");
      insist(parse_json(json_line(saved), "output") == saved);
    } catch (const InputError&) {
      insist(false);
    }
  });
}
