#pragma once
#include "gui/qt_text.hpp"
#include "models/schema/document.hpp"

// Keys that the format does not know. The window marks them and works without them.
namespace flopcast::gui {

struct StrayKey {
  std::string group, name;  // the name may itself hold dots
  Value value;
  std::string meant;       // the whole key that it is likely a slip for, if that is not set already
  bool inherited = false;  // so only its own file can mend it

  std::string key() const { return group.empty() ? name : group + "." + name; }
  bool operator==(const StrayKey&) const = default;
};

// Takes them out of the document.
std::vector<StrayKey> take_stray_keys(Document& document);
Document with_stray_removed(Document document, const StrayKey& stray);
// Throws InputError.
Document with_stray_renamed(Document document, const StrayKey& stray);

}  // namespace flopcast::gui
