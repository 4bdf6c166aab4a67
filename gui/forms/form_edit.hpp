#pragma once
#include "engine/present/settings.hpp"
#include "gui/qt_text.hpp"

namespace flopcast::gui {

// The document after the user has typed `text` into a form that shows `settings`; empty text asks for the default,
// and "{}" as a list's next item for a row to start from.
// Whatever else the form shows stays as it is, even what the document only implied. A path is relative to the file
// `home`. Throws InputError.
Document after_typing(Document document, const std::vector<Setting>& settings, const std::string& key,
                      const std::string& text, const std::string& home);

}  // namespace flopcast::gui
