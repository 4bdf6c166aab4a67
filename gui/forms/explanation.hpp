#pragma once
#include "engine/present/settings.hpp"
#include "gui/qt_text.hpp"

// Help for forms, as rich text.
namespace flopcast::gui {

// Its key, its help, and where its value comes from.
QString explanation(const Setting& setting);
// A catalog part's figures, grouped by their sources.
QString specification(const Field& field, const std::string& id, const Catalog& catalog);

}  // namespace flopcast::gui
