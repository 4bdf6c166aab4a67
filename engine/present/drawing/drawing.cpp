#include "engine/present/drawing/drawing.hpp"

#include <unicode/utf8.h>

namespace flopcast::core {
namespace {

double letter_width(char byte) {
  if (U8_IS_TRAIL(byte)) return 0;
  if (std::string_view(" .,:;'()/-fijlrtI").find(byte) != std::string_view::npos) return 0.36 * caption_size;
  return (std::string_view("mwMW%").find(byte) != std::string_view::npos ? 0.94 : 0.64) * caption_size;
}

}  // namespace

double caption_width(std::string_view text) {
  double width = 0;
  for (const char letter : text) width += letter_width(letter);
  return width;
}

std::string fitted(std::string_view text, double width) {
  if (caption_width(text) <= width + 0.5) return std::string(text);
  std::size_t length = 0;
  for (double used = caption_size; length < text.size(); ++length) {
    used += letter_width(text[length]);
    if (used > width && !U8_IS_TRAIL(text[length])) break;
  }
  return std::string(text.substr(0, length)) + "…";
}

std::string fitted_end(std::string_view text, double width) {
  if (caption_width(text) <= width + 0.5) return std::string(text);
  while (!text.empty() && (U8_IS_TRAIL(text.front()) || caption_size + caption_width(text) > width))
    text.remove_prefix(1);
  return "…" + std::string(text);
}

std::vector<std::string> wrapped(std::string_view text, double width) {
  std::vector<std::string> lines;
  while (lines.size() < 2 && caption_width(text) > width) {
    std::size_t cut = text.rfind(' ');
    while (cut != text.npos && cut > 0 && caption_width(text.substr(0, cut)) > width) cut = text.rfind(' ', cut - 1);
    if (cut == text.npos || cut == 0) break;
    lines.emplace_back(text.substr(0, cut));
    text.remove_prefix(cut + 1);
  }
  lines.push_back(fitted(text, width));
  return lines;
}

}  // namespace flopcast::core
