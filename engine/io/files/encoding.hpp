#pragma once
#include <memory>
#include <string>
#include <string_view>

struct UConverter;

namespace flopcast::core {

// Turns bytes into UTF-8 with \n line ends, a piece at a time. ICU recognises the encoding, from the first piece that
// is not plain ASCII, and converts it.
class Decoder {
 public:
  // Appends to `text`.
  void decode(std::string_view bytes, bool last, std::string& text);

 private:
  std::shared_ptr<UConverter> converter_;
  bool after_return_ = false;
};

// The bytes of the character at the front of UTF-8 text; 0 if it is empty.
std::size_t utf8_length(std::string_view text);
// Characters, as near as a terminal needs for alignment.
std::size_t character_count(std::string_view text);

}  // namespace flopcast::core
