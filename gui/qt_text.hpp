#pragma once
#include <QString>
#include <string_view>

#include "models/base/version.hpp"

namespace flopcast::gui {

// The window is a front for the library, and speaks its vocabulary.
using namespace core;

inline QString qt(std::string_view text) { return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size())); }
// For where Qt guesses whether text is markup, as in tooltips: this is never mistaken for it, and wraps.
inline QString literal(std::string_view text) {
  return "<qt>" + qt(text).toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

}  // namespace flopcast::gui
