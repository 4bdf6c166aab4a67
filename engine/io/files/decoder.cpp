#include "engine/io/files/decoder.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace flopcast::core {
namespace {

using namespace std::string_view_literals;

constexpr char32_t replacement = 0xFFFD, byte_order_mark = 0xFEFF;
constexpr std::size_t longest_character = 4;

// Windows-1252 is Latin-1 but for 0x80 to 0x9F.
char32_t from_windows_1252(unsigned char byte) {
  constexpr std::u32string_view differing = U"€�‚ƒ„…†‡ˆ‰Š‹Œ�Ž��‘’“”•–—˜™š›œ�žŸ";
  static_assert(differing.size() == 32);
  return byte >= 0x80 && byte < 0xA0 ? differing[byte - 0x80] : byte;
}

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }
bool is_plain(char byte) { return static_cast<unsigned char>(byte) < 0x80 && byte != '\r'; }

void append_utf8(char32_t character, std::string& text) {
  constexpr std::array<char32_t, 4> lead = {0, 0xC0, 0xE0, 0xF0};
  const int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
  text += static_cast<char>(lead[following] | character >> (6 * following));
  for (int i = following - 1; i >= 0; --i) text += static_cast<char>(0x80 | (character >> (6 * i) & 0x3F));
}

}  // namespace

std::size_t utf8_length(std::string_view bytes) {
  if (bytes.empty()) return 0;
  const auto first = static_cast<unsigned char>(bytes[0]);
  if (first < 0x80) return 1;
  const std::size_t length = 2 + (first >= 0xE0) + (first >= 0xF0);
  if (first < 0xC2 || first > 0xF4 || bytes.size() < length) return 0;
  if (!std::ranges::all_of(bytes.substr(1, length - 1), is_continuation)) return 0;
  const auto second = static_cast<unsigned char>(bytes[1]);
  const bool overlong = (first == 0xE0 && second < 0xA0) || (first == 0xF0 && second < 0x90);
  const bool no_character = (first == 0xED && second >= 0xA0) || (first == 0xF4 && second >= 0x90);
  return overlong || no_character ? 0 : length;
}

std::size_t character_count(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
}

void Decoder::decode(std::string_view bytes, bool last, std::string& text) {
  std::string rejoined;
  if (!waiting_.empty()) bytes = rejoined = std::exchange(waiting_, {}).append(bytes);
  if (unit_size_ == 0 && (last || bytes.size() >= longest_character)) detect_encoding(bytes);
  if (unit_size_ == 1) decode_narrow(bytes, last, text);
  if (unit_size_ > 1) decode_wide(bytes, last, text);
  waiting_ = bytes;
}

void Decoder::detect_encoding(std::string_view& bytes) {
  const auto zero = [bytes](std::size_t i) { return i < bytes.size() && bytes[i] == '\0'; };
  const bool marked = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) {
    unit_size_ = 4;
  } else {
    unit_size_ = marked || zero(0) != zero(1) ? 2 : 1;
  }
  big_endian_ = zero(0) || bytes.starts_with("\xFE\xFF");
}

void Decoder::decode_narrow(std::string_view& bytes, bool last, std::string& text) {
  while (!bytes.empty()) {
    std::size_t length = after_return_ ? 0 : std::ranges::find_if_not(bytes, is_plain) - bytes.begin();
    if (length > 0) {
      text.append(bytes.substr(0, length));
    } else if (length = utf8_length(bytes); length > 1) {
      if (!bytes.starts_with("\xEF\xBB\xBF")) text.append(bytes.substr(0, length));
      after_return_ = false;
    } else {
      if (length == 0 && !last && bytes.size() < longest_character) return;
      put(from_windows_1252(static_cast<unsigned char>(bytes[0])), text);
      length = 1;
    }
    bytes.remove_prefix(length);
  }
}

char32_t Decoder::wide_unit(std::string_view bytes) const {
  char32_t unit = 0;
  for (std::size_t i = 0; i < unit_size_ && unit_size_ <= bytes.size(); ++i) {
    unit = unit << 8 | static_cast<unsigned char>(bytes[big_endian_ ? i : unit_size_ - 1 - i]);
  }
  return unit;
}

void Decoder::decode_wide(std::string_view& bytes, bool last, std::string& text) {
  while (bytes.size() >= (last ? unit_size_ : longest_character)) {
    char32_t character = wide_unit(bytes);
    bytes.remove_prefix(unit_size_);
    if (const char32_t low = wide_unit(bytes); character >> 10 == 0xD800 >> 10 && low >> 10 == 0xDC00 >> 10) {
      character = 0x10000 + ((character & 0x3FF) << 10 | (low & 0x3FF));
      bytes.remove_prefix(unit_size_);
    }
    put(character >> 11 == 0xD800 >> 11 || character > 0x10FFFF ? replacement : character, text);
  }
}

void Decoder::put(char32_t character, std::string& text) {
  const bool ends_pair = std::exchange(after_return_, character == '\r') && character == '\n';
  if (!ends_pair && character != byte_order_mark) append_utf8(character == '\r' ? U'\n' : character, text);
}

}  // namespace flopcast::core
