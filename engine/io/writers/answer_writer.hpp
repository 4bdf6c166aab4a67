#pragma once
#include <string>

#include "models/base/choice.hpp"

namespace flopcast::core {

struct Answer;

enum class Format { text, json, csv };
constexpr auto names_of(Format) { return names("text", "json", "csv"); }

std::string written(const Answer& answer, Format format);

}  // namespace flopcast::core
