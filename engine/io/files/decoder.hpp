#pragma once
#include <string>
#include <string_view>

namespace flopcast::core {

// Turns bytes into UTF-8 with \n line ends, a piece at a time. UTF-16 and UTF-32 are known by their byte order mark or
// their zero bytes. In anything else, a byte that is not UTF-8 is Windows-1252.
class Decoder {
 public:
  // Appends to `text`. A character cut off at the end of `bytes` waits for the next call, unless this is the last.
  void decode(std::string_view bytes, bool last, std::string& text);

 private:
  void detect_encoding(std::string_view& bytes);
  void decode_narrow(std::string_view& bytes, bool last, std::string& text);
  void decode_wide(std::string_view& bytes, bool last, std::string& text);
  char32_t wide_unit(std::string_view bytes) const;
  void put(char32_t character, std::string& text);

  std::size_t unit_size_ = 0;  // 0 until it is known
  bool big_endian_ = false;
  bool after_return_ = false;
  std::string waiting_;
};

// The length of the UTF-8 character at the front of `bytes`; 0 if none is there.
std::size_t utf8_length(std::string_view bytes);
// Characters, as near as a terminal needs for alignment.
std::size_t character_count(std::string_view text);

}  // namespace flopcast::core
