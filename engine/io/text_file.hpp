#pragma once
#include <string>
#include <string_view>

namespace flopcast::core {

// The whole file as UTF-8 with \n line ends, whatever it was saved as. "-" is standard input. Throws InputError.
std::string read_text(const std::string& path);
std::string decoded(std::string_view bytes);

// Replaces the file only with a complete one. Throws std::system_error.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace flopcast::core
