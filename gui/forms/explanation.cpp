#include "gui/forms/explanation.hpp"

#include "engine/present/field_text.hpp"
#include "gui/forms/choices.hpp"

namespace flopcast::gui {
namespace {

QString escaped(std::string_view text) { return qt(text).toHtmlEscaped(); }

}  // namespace

QString explanation(const Setting& setting) {
  QString text = "<b>" + escaped(setting.key) + "</b><br>" + escaped(setting.field->help);
  if (setting.field->list && !setting.item && setting.field->type != FieldType::record && !is_picked(setting))
    text += " Write several as a, b.";
  if (setting.provenance) text += "<br><i>" + escaped(provenance_text(*setting.provenance)) + "</i>";
  if (!setting.own && !setting.given.is(Value::Type::null)) text += "<br><i>Set in a file that this one extends.</i>";
  return text;
}

QString specification(const Field& field, const std::string& id, const Catalog& catalog) {
  QString text = "<b>" + escaped(id) + "</b>";
  for (const SourcedFigures& group : figures_by_source(part_settings(field, id, catalog))) {
    text += "<p>" + escaped(group.figures) + "<br><i>" + escaped(group.source) + "</i></p>";
  }
  return text;
}

}  // namespace flopcast::gui
