#include "engine/io/files/encoding.hpp"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <utility>

namespace flopcast::core {
namespace {

void check_icu(UErrorCode status) {
  if (status > U_ZERO_ERROR) throw std::runtime_error(std::string("ICU cannot convert text: ") + u_errorName(status));
}

// Eight bytes at a time, since all of most large files passes through here.
bool is_plain_ascii(std::string_view bytes) {
  if (bytes.find('\0') != bytes.npos) return false;
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    bits |= word;
  }
  for (const unsigned char byte : bytes) bits |= byte;
  return (bits & 0x8080'8080'8080'8080) == 0;
}

// ICU tells code pages apart by the letters of prose, which a table does not have. So only its word on Unicode counts.
const char* encoding_of(std::string_view bytes) {
  constexpr int no_evidence = 15;  // the confidence that ICU gives to whatever it cannot rule out
  UErrorCode status = U_ZERO_ERROR;
  if (const char* marked = ucnv_detectUnicodeSignature(bytes.data(), static_cast<int>(bytes.size()), nullptr, &status))
    return marked;
  const std::unique_ptr<UCharsetDetector, void (*)(UCharsetDetector*)> detector(ucsdet_open(&status), ucsdet_close);
  ucsdet_setText(detector.get(), bytes.data(), static_cast<int>(bytes.size()), &status);
  check_icu(status);
  int count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.get(), &count, &status);
  for (const UCharsetMatch* match : std::span(matches, count)) {
    const char* name = ucsdet_getName(match, &status);
    if (std::string_view(name).starts_with("UTF") && ucsdet_getConfidence(match, &status) > no_evidence) return name;
  }
  return "windows-1252";
}

std::string converted(UConverter& converter, std::string_view bytes, bool last) {
  UErrorCode status = U_ZERO_ERROR;
  std::u16string wide(bytes.size() + U8_MAX_LENGTH, u'\0');  // the last piece may have left a character unfinished
  char16_t* end = wide.data();
  const char* next = bytes.empty() ? "" : bytes.data();
  ucnv_toUnicode(&converter, &end, end + wide.size(), &next, next + bytes.size(), nullptr, static_cast<UBool>(last),
                 &status);
  end = std::remove(wide.data(), end, u'\uFEFF');  // files joined by cat have a mark each
  std::string text(3 * wide.size(), '\0');
  int length = 0;
  u_strToUTF8WithSub(text.data(), static_cast<int>(text.size()), &length, wide.data(),
                     static_cast<int>(end - wide.data()), u'\uFFFD', nullptr, &status);
  check_icu(status);
  text.resize(length);
  return text;
}

}  // namespace

void Decoder::decode(std::string_view bytes, bool last, std::string& text) {
  if (!converter_ && !is_plain_ascii(bytes)) {
    UErrorCode status = U_ZERO_ERROR;
    converter_.reset(ucnv_open(encoding_of(bytes), &status), ucnv_close);
    check_icu(status);
  }
  const std::string utf8 = converter_ ? converted(*converter_, bytes, last) : "";
  for (std::string_view rest = converter_ ? utf8 : bytes; !rest.empty();) {
    if (std::exchange(after_return_, false) && rest[0] == '\n') rest.remove_prefix(1);
    const std::size_t end = rest.find('\r');
    text.append(rest.substr(0, end));
    if (end == rest.npos) break;
    text += '\n';
    after_return_ = true;
    rest.remove_prefix(end + 1);
  }
}

std::size_t utf8_length(std::string_view text) {
  std::size_t length = 0;
  if (!text.empty()) U8_FWD_1(text, length, text.size());
  return length;
}

std::size_t character_count(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return !U8_IS_TRAIL(byte); });
}

}  // namespace flopcast::core
