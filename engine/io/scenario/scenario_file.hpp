#pragma once
#include <string>
#include <string_view>

#include "models/schema/document.hpp"

namespace flopcast::core {

// Follows `extends`. "-" is standard input.
Document load_document(const std::string& path);
Document parse_document(std::string_view text, const std::string& path);
// Loads what `extends` names, again, after an edit of that key.
void follow_extends(Document& document);

// What a person typed for --set or in a form: JSON if it is JSON, and otherwise text. Messages about the value name
// `source`, such as "--set", in place of a file.
Value parse_setting(std::string_view text, const std::string& source = "");
// The same, but a name or a path that looks like a number, such as 2026.10, keeps its spelling.
Value parse_setting_for(std::string_view key, std::string_view text, const std::string& source);
// Sets such a value, and follows a new `extends`. "null" brings back the default, even over an inherited value.
void apply_setting(Document& document, std::string_view key, std::string_view text, const std::string& source = "");

}  // namespace flopcast::core
