#pragma once
#include <QFrame>

#include "gui/forms/form.hpp"
#include "gui/forms/list_rows.hpp"

class QLabel;
class QMenu;
class QPushButton;
class QScrollArea;

namespace flopcast::gui {

// The scenario's jobs, services, teams, pools and faults: a row of buttons below the results, and the table of one.
class ListDrawer : public QFrame {
 public:
  // `state` must outlive the drawer.
  ListDrawer(Draft& draft, const FormState& state);

  void refresh();
  // An empty key shuts the drawer.
  void show_list(const std::string& key);
  void add_to(const std::string& key);

 private:
  std::vector<std::string> columns(const Setting& list) const;
  void list_further_columns(QMenu* menu);

  const FormState& state_;
  const ListKind* open_ = nullptr;
  std::set<std::string> asked_for_;  // further columns, as "LIST COLUMN"
  std::map<std::string, QPushButton*> handles_;
  QPushButton *add_, *further_;
  QScrollArea* scroll_;
  QLabel* note_;
  Form* table_;
};

}  // namespace flopcast::gui
