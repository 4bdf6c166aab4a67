#pragma once
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "engine/io/files/encoding.hpp"
#include "models/schema/origin.hpp"

namespace flopcast::core {

inline constexpr std::size_t most_text_bytes = std::size_t{64} << 20;

// What messages call a file: "<stdin>" for "-".
std::string shown_path(const std::string& path);
// The origin of a whole file.
Origin file_origin(const std::string& path);

// Changes when the file does.
std::string file_stamp(const std::string& path);

// A file as UTF-8 with \n line ends, whatever it was saved as, a piece at a time. "-" is standard input. Throws
// InputError for a file that is missing, too large or not text.
class TextStream {
 public:
  TextStream(const std::string& path, std::size_t most_bytes);
  // False once the file has ended and nothing is left to append.
  bool append_to(std::string& text);

 private:
  [[noreturn]] void refuse(const std::string& message) const;
  void check_size(std::size_t bytes) const;

  std::string path_, piece_;
  std::size_t most_bytes_, bytes_read_ = 0;
  std::shared_ptr<std::FILE> file_;  // null after the end
  Decoder decoder_;
};

// All of a TextStream.
std::string read_text(const std::string& path, std::size_t most_bytes = most_text_bytes);
std::string decoded(std::string_view bytes);

// Replaces the file only with a complete one. Throws std::system_error.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace flopcast::core
