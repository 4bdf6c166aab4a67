#pragma once
#include <span>
#include <string>
#include <string_view>

namespace flopcast::core {

// Lower case, without spaces, hyphens or underscores: the form in which ids and headers are compared.
std::string folded(std::string_view word);
std::string_view trimmed(std::string_view text);

// `Did you mean "x"?` for a near miss, and otherwise the words allowed.
std::string suggestion(std::string_view word, std::span<const std::string> allowed);

}  // namespace flopcast::core
