#include "gui/pages/variation_list.hpp"

#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>

#include "gui/pages/variation_row.hpp"

namespace flopcast::gui {

VariationList::VariationList(const FormState& state) : state_(state) {
  (new QVBoxLayout(this))->setContentsMargins(0, 0, 0, 0);
}

QPushButton* VariationList::make_button() {
  auto* button = new QPushButton("Vary a setting");
  button->setObjectName(button->text());
  auto* menu = new QMenu(button);
  button->setMenu(menu);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] {
    list_settings_to_vary(menu, state_, [this](const std::string& key) {
      add(key, {});
      on_change();
    });
  });
  return button;
}

void VariationList::add(const std::string& key, std::vector<std::string> values) {
  const Setting* setting = setting_at(state_.settings, key);
  if (setting == nullptr) return;
  remove(key);
  VariationRow* row = rows_.emplace_back(new VariationRow(*setting, state_, std::move(values)));
  row->on_change = [this] { on_change(); };
  row->on_remove = [this, key] {
    remove(key);
    on_change();
  };
  layout()->addWidget(row);
}

void VariationList::remove(const std::string& key) {
  const auto found = std::ranges::find(rows_, key, &VariationRow::key);
  if (found == rows_.end()) return;
  VariationRow* row = *found;
  rows_.erase(found);
  row->hide();
  row->deleteLater();
}

void VariationList::clear() {
  while (!rows_.empty()) remove(rows_.back()->key());
}

std::vector<std::string> VariationList::variations() const {
  std::vector<std::string> all;
  for (const VariationRow* row : rows_) {
    if (std::string each = row->variation(); !each.empty()) all.push_back(std::move(each));
  }
  return all;
}

}  // namespace flopcast::gui
