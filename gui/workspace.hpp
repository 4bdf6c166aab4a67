#pragma once
#include <QSplitter>
#include <QTimer>

#include "gui/edit_target.hpp"
#include "gui/examples.hpp"
#include "gui/forms/settings_panel.hpp"
#include "gui/tools/tool_pages.hpp"
#include "models/schema/library.hpp"

class QStackedWidget;
class QTabBar;

namespace flopcast::gui {

class CompareView;
class ListDrawer;
class PageTabs;
class PlanView;
class StrayKeyBar;

// The form beside the results, which follow the draft.
class Workspace : public QSplitter, public EditTarget {
 public:
  Workspace(Draft& draft, const Dialogs& dialogs);
  ~Workspace() override;

  std::function<void()> on_title;

  void apply(const ScenarioEdit& edit) override;
  // After each edit.
  void recompute();
  // For another scenario, whose results have nothing to do with those on show.
  void forget();
  // Starts the study that answers a question, if it is not the simulation, and turns to its page.
  void answer(const Route& route);
  ToolPages& tools() { return tools_; }

  QString title() const;
  QStringList page_titles() const;
  void show_page(const QString& title);
  void turn_page(int step);
  bool busy() const;
  // That of the tab on show, if it is a study with an answer.
  const Outcome* study_outcome() const;
  bool awaits_study() const;

  const std::shared_ptr<const Library>& library() const { return library_; }
  const std::vector<Problem>& problems() const { return form_.problems; }
  SettingsPanel& settings() { return *settings_; }
  // For the window to put in its status bar.
  QWidget* make_indicator();

 private:
  QWidget* make_results_side();
  void show_settings(const std::shared_ptr<const Resolved>& resolved);
  void show_problems(const std::vector<Problem>& problems);
  void show_simulation(const Outcome& outcome);
  void show_banner(const QString& text, const char* role);
  void show_title(const QString& title);
  void refresh_forms();
  void list_tabs();
  void show_tab();
  QString current_title() const;

  Draft& draft_;
  const Dialogs& dialogs_;
  std::shared_ptr<const Library> library_;
  std::shared_ptr<const Resolved> resolved_;  // the last that was valid
  std::vector<Page> pages_;
  Value results_;
  FormState form_;
  QString awaited_page_;  // to turn to once there is one

  SettingsPanel* settings_;
  QLabel *title_, *subtitle_, *banner_;
  QTabBar* tabs_;
  PageTabs* tab_row_;
  StrayKeyBar* stray_keys_;
  ListDrawer* lists_;
  QWidget* demand_offers_;
  QStackedWidget* stack_;
  PageView* page_;
  CompareView* compare_;
  PlanView* plan_;
  ToolPages tools_;
  QTimer overdue_;  // until the results on show need marking as old
  Worker worker_;
};

}  // namespace flopcast::gui
