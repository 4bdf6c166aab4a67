#include "gui/forms/list_drawer.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QScrollArea>

#include "gui/theme.hpp"

namespace flopcast::gui {
namespace {

// Those that a cell can hold. A part's own figures count only where they are set.
void add_cell_settings(const Setting& group, bool only_given, std::vector<const Setting*>& cells) {
  for (const Setting& setting : group.children) {
    const bool part = setting.field->type == FieldType::part;
    if (setting.is_list_of_groups()) continue;
    if ((part || !setting.is_group()) && (!only_given || !setting.given.is(Value::Type::null)))
      cells.push_back(&setting);
    add_cell_settings(setting, only_given || part, cells);
  }
}

std::string column_of(const Setting& cell, const Setting& row) { return cell.key.substr(row.key.size() + 1); }

QString column_title(const Setting& cell, const Setting& row) {
  const Setting* group = setting_at(row.children, cell.key.substr(0, cell.key.rfind('.')));
  return label_with_unit(group != nullptr ? group->label + " › " + cell.label : cell.label, *cell.field);
}

}  // namespace

ListDrawer::ListDrawer(Draft& draft, const FormState& state)
    : state_(state),
      add_(new QPushButton),
      further_(new QPushButton("More columns")),
      scroll_(new QScrollArea),
      note_(make_label("", "muted")),
      table_(new Form(draft, state, 1, RowLook::cell)) {
  set_role(this, "panel");
  auto* bar = new QHBoxLayout;
  for (const ListKind& kind : list_kinds()) {
    QPushButton* handle = handles_[kind.key] = new QPushButton;
    handle->setObjectName(kind.title + " table");
    handle->setToolTip(kind.empty);
    handle->setFlat(true);
    handle->setCheckable(true);
    connect(handle, &QPushButton::clicked, this, [this, &kind] { show_list(open_ == &kind ? "" : kind.key); });
    bar->addWidget(handle);
  }
  bar->addStretch();
  bar->addWidget(further_);
  bar->addWidget(add_);
  add_->setObjectName("add row");
  connect(add_, &QPushButton::clicked, this, [this] { add_to(open_->key); });
  auto* menu = new QMenu(further_);
  further_->setObjectName("more columns");
  further_->setMenu(menu);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] { list_further_columns(menu); });

  auto* content = new QFrame;
  set_role(content, "panel");
  auto* padded = new QVBoxLayout(content);
  padded->setContentsMargins(0, 0, 0, 0);
  padded->addWidget(table_);
  padded->addWidget(note_);
  padded->addStretch(1);
  scroll_->setFrameShape(QFrame::NoFrame);
  scroll_->setWidgetResizable(true);
  scroll_->setWidget(content);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(16, 4, 16, 4);
  column->setSpacing(2);
  column->addLayout(bar);
  column->addWidget(scroll_);
}

void ListDrawer::show_list(const std::string& key) {
  open_ = list_holding(key);
  refresh();
}

void ListDrawer::add_to(const std::string& key) {
  show_list(key);
  table_->edit(key + "." + std::to_string(setting_at(state_.settings, key)->given.items().size()), "{}");
}

std::vector<std::string> ListDrawer::columns(const Setting& list) const {
  std::vector<std::string> keys = open_->columns;
  const auto add = [&keys](const std::string& key) {
    if (std::ranges::count(keys, key) == 0) keys.push_back(key);
  };
  if (list.field->record->find("pools") != nullptr && is_set(state_.settings, "pools")) add("pools");
  if (list.field->record->find("team") != nullptr && is_set(state_.settings, "demand.teams")) add("team");
  for (const Setting& row : list.children) {
    std::vector<const Setting*> cells;
    add_cell_settings(row, false, cells);
    for (const Setting* cell : cells) {
      const std::string key = column_of(*cell, row);
      if (!cell->given.is(Value::Type::null) || asked_for_.contains(list.key + " " + key)) add(key);
    }
  }
  return keys;
}

void ListDrawer::list_further_columns(QMenu* menu) {
  clear_menu(menu);
  const Setting& list = *setting_at(state_.settings, open_->key);
  const Setting& row = list.children.front();
  const std::vector<std::string> shown = columns(list);
  std::vector<const Setting*> cells;
  add_cell_settings(row, false, cells);
  std::map<QString, QMenu*> groups{{"", menu}};
  for (const Setting* cell : cells) {
    const std::string key = column_of(*cell, row);
    if (std::ranges::count(shown, key) > 0) continue;
    const QString title = column_title(*cell, row), group = title.section(" › ", 0, -2);
    if (!groups.contains(group)) groups[group] = menu->addMenu(group);
    groups[group]->addAction(title.section(" › ", -1), this, [this, column = list.key + " " + key] {
      asked_for_.insert(column);
      refresh();
    });
  }
}

void ListDrawer::refresh() {
  if (state_.settings.empty()) return;
  for (const ListKind& kind : list_kinds()) {
    const std::size_t count = setting_at(state_.settings, kind.key)->given.items().size();
    QPushButton* handle = handles_.at(kind.key);
    handle->setText((open_ == &kind ? "▾ " : "▸ ") + kind.title + (count > 0 ? QString(" (%1)").arg(count) : ""));
    handle->setChecked(open_ == &kind);
  }
  const Setting* list = open_ != nullptr ? setting_at(state_.settings, open_->key) : nullptr;
  const std::size_t count = list != nullptr ? list->given.items().size() : 0;
  FormLines lines;
  if (count > 0) {
    const std::vector<std::string> keys = columns(*list);
    const auto cell = [](const Setting& row, const std::string& key) {
      return setting_at(row.children, row.key + "." + key);
    };
    const Setting& first = list->children.front();
    lines.push_back({""});
    for (const std::string& key : keys) lines.push_back({column_title(*cell(first, key), first).toStdString()});
    for (const Setting& row : list->children) {
      lines.push_back({row.label, &row});
      for (const std::string& key : keys) lines.push_back({cell(row, key)->label, cell(row, key)});
    }
    table_->set_columns(static_cast<int>(keys.size()) + 1);
  }
  table_->show_lines(lines);
  scroll_->setVisible(list != nullptr);
  add_->setVisible(list != nullptr);
  further_->setVisible(count > 0);
  if (list == nullptr) return;

  add_->setText(open_->add);
  add_->setEnabled(count < most_listed_items);
  note_->setText(
      count == 0
          ? open_->empty
          : QString("A table holds %1 rows. Any more are kept, and are for a text editor.").arg(most_listed_items));
  note_->setVisible(count == 0 || count >= most_listed_items);
  // The results keep most of the room.
  constexpr int most_rows_in_view = 6, spacing = 5, heading_and_scroll_bar = 48;
  const int rows = static_cast<int>(std::min<std::size_t>(count, most_rows_in_view));
  scroll_->setFixedHeight(heading_and_scroll_bar + rows * (add_->sizeHint().height() + spacing));
}

}  // namespace flopcast::gui
