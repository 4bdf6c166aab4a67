#include "engine/present/drawing/drawing.hpp"

namespace flopcast::core {
namespace {

bool continues_a_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U; }

double letter_width(char byte) {
  if (continues_a_letter(byte)) return 0;
  if (std::string_view(" .,:;'()/-fijlrtI").find(byte) != std::string_view::npos) return 0.36 * caption_size;
  return (std::string_view("mwMW%").find(byte) != std::string_view::npos ? 0.94 : 0.64) * caption_size;
}

}  // namespace

double caption_width(std::string_view text) {
  double width = 0;
  for (const char byte : text) width += letter_width(byte);
  return width;
}

std::string fitted(std::string_view text, double width) {
  if (caption_width(text) <= width + 0.5) return std::string(text);
  std::size_t length = 0;
  for (double used = caption_size; length < text.size(); ++length) {
    used += letter_width(text[length]);
    if (used > width && !continues_a_letter(text[length])) break;
  }
  return std::string(text.substr(0, length)) + "…";
}

}  // namespace flopcast::core
