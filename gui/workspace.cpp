#include "gui/workspace.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QStackedWidget>
#include <QTabBar>

#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/scenario/standard_library.hpp"
#include "gui/design_name.hpp"
#include "gui/forms/list_drawer.hpp"
#include "gui/forms/stray_key_bar.hpp"
#include "gui/page_tabs.hpp"
#include "gui/pages/compare_view.hpp"
#include "gui/pages/demand_offers.hpp"
#include "gui/pages/page_view.hpp"
#include "gui/pages/plan_view.hpp"
#include "gui/studies.hpp"
#include "gui/theme.hpp"
#include "gui/work_indicator.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::gui {

Workspace::Workspace(Draft& draft, const Dialogs& dialogs)
    : draft_(draft),
      dialogs_(dialogs),
      library_(std::make_shared<const Library>(standard_library())),
      settings_(new SettingsPanel(draft, form_)),
      title_(make_label("", "title")),
      subtitle_(make_label("", "muted")),
      banner_(make_label("", "note")),
      tabs_(new QTabBar),
      tab_row_(new PageTabs(tabs_)),
      stray_keys_(new StrayKeyBar(draft, dialogs)),
      lists_(new ListDrawer(draft, form_)),
      demand_offers_(make_demand_offers(*lists_)),
      stack_(new QStackedWidget),
      page_(new PageView(dialogs)),
      compare_(new CompareView(draft, form_, library_, dialogs)),
      plan_(new PlanView(draft, form_, library_, dialogs)),
      tools_({draft, form_, results_, library_, dialogs}, stack_) {
  setChildrenCollapsible(false);
  setHandleWidth(1);
  addWidget(settings_);
  addWidget(make_results_side());
  setStretchFactor(1, 1);
  setSizes({356, 1000});

  overdue_.setSingleShot(true);
  overdue_.setInterval(noticeable_ms);
  connect(&overdue_, &QTimer::timeout, this, [this] {
    if (worker_.busy())
      subtitle_->setText(pages_.empty() ? "Simulating..." : "Simulating. The results are from before the change.");
  });
  connect(tabs_, &QTabBar::currentChanged, this, [this] { show_tab(); });
  worker_.on_failure = [this](const std::vector<Problem>& problems) { show_problems(problems); };
  draft_.amend = [this](Document& edited) { follow_design_in_name(edited, form_); };
  plan_->on_opened = [this] { tabs_->setCurrentIndex(0); };
  tools_.on_change = [this](const QString& opened) {
    list_tabs();
    show_page(opened.isEmpty() ? current_title() : opened);
    show_tab();
  };
}

// The widgets refer to members, so they go first.
Workspace::~Workspace() {
  draft_.amend = {};
  while (count() > 0) delete widget(0);
}

QWidget* Workspace::make_results_side() {
  banner_->setObjectName("banner");
  banner_->hide();
  tabs_->setObjectName("pages");
  tabs_->setDrawBase(false);
  tabs_->setExpanding(false);
  for (QWidget* view : std::initializer_list<QWidget*>{page_, compare_, plan_}) stack_->addWidget(view);

  auto* header = new QVBoxLayout;
  header->setContentsMargins(16, 10, 16, 0);
  header->setSpacing(4);
  // Beside the title, it can come and go without moving the controls below.
  subtitle_->setObjectName("subtitle");
  subtitle_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  auto* heading = new QHBoxLayout;
  heading->addWidget(title_, 3);
  heading->addWidget(subtitle_, 2);
  header->addLayout(heading);
  header->addWidget(tab_row_);
  header->addWidget(stray_keys_);
  header->addWidget(banner_);
  auto* side = new QWidget;
  auto* column = new QVBoxLayout(side);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addLayout(header);
  column->addWidget(demand_offers_);
  column->addWidget(stack_, 1);
  column->addSpacing(4);
  column->addWidget(lists_);
  return side;
}

QWidget* Workspace::make_indicator() {
  return new WorkIndicator(worker_, "Simulating", [this] {
    worker_.stop();
    show_banner("Stopped, so these results may be incomplete or those of an earlier design. F5 starts again.",
                "warning");
  });
}

void Workspace::apply(const ScenarioEdit& edit) {
  Document document = draft_.document();
  const auto change = [&] {
    for (const auto& [key, text] : edit.settings) apply_setting(document, key, text);
  };
  if (dialogs_.attempt(change)) draft_.replace(std::move(document), qt(edit.label));
}

void Workspace::recompute() {
  stray_keys_->refresh();
  show_settings(resolved_);
  overdue_.start();
  compare_->invalidate();
  plan_->invalidate();
  tools_.scenario_changed();
  worker_.start([this, document = draft_.known(), library = library_](Context& context, const auto& deliver) {
    const SharedScenario resolved = checked_scenario(document, *library);
    deliver([this, resolved] {
      if (pages_.empty()) show_title(qt(resolved->scenario.name));
      form_.problems.clear();
      show_settings(resolved);
    });
    // The figures first: the slower charts can take seconds.
    for (const Depth depth : {Depth::report, Depth::charts}) {
      deliver([this, outcome = run(SimulateRequest{resolved, {depth}}, context)] { show_simulation(outcome); });
    }
  });
}

void Workspace::forget() {
  resolved_.reset();
  pages_.clear();
  results_ = {};
  form_.problems.clear();
  tools_.close_all();
  awaited_page_.clear();
  show_title("");
  lists_->show_list("");
  subtitle_->clear();
  banner_->hide();
  compare_->forget();
  plan_->forget();
  list_tabs();
  tabs_->setCurrentIndex(0);
  show_tab();
}

void Workspace::answer(const Route& route) {
  if (route.command == "plan") {
    show_page("Plan");
    return plan_->search();
  }
  if (route.command == "advise") {
    compare_->advise();
  } else if (route.command == "compare" || route.command == "sweep") {
    for (const QString& path : route.others) compare_->add_file(path);
    compare_->vary(route.variations);
  } else {
    awaited_page_ = route.page;
    return;
  }
  show_page("Compare");
}

void Workspace::show_settings(const std::shared_ptr<const Resolved>& resolved) {
  resolved_ = resolved;
  form_.catalog = (resolved ? resolved->library : library_)->catalog;
  form_.settings = settings_of(draft_.document(), resolved ? &resolved->scenario : nullptr, form_.catalog);
  refresh_forms();
}

void Workspace::refresh_forms() {
  settings_->refresh();
  plan_->refresh();
  lists_->refresh();
}

QString Workspace::title() const { return title_->text(); }

void Workspace::show_title(const QString& title) {
  title_->setText(title);
  if (on_title) on_title();
}

void Workspace::show_problems(const std::vector<Problem>& problems) {
  form_.problems = problems;
  refresh_forms();
  show_banner(
      problems_text(problems) + (pages_.empty() ? "" : "\nThe results below are those of the last valid design."),
      "error");
}

void Workspace::show_simulation(const Outcome& outcome) {
  const Answer& answer = outcome.answer;
  overdue_.stop();
  if (outcome.scenario != resolved_) show_settings(outcome.scenario);  // the service has decided its size
  show_title(qt(answer.title));
  // A name need not say what the design is.
  subtitle_->setText(qt(resolved_->scenario.description() == answer.title ? "" : resolved_->scenario.description()));
  banner_->hide();
  pages_ = window_pages(outcome);
  results_ = answer.data;
  list_tabs();
  if (const QString awaited = std::exchange(awaited_page_, {}); !awaited.isEmpty() && tabs_->currentIndex() == 0)
    return show_page(awaited);
  if (stack_->currentWidget() == page_ || current_title() == qt(pages_.front().title)) show_tab();
}

void Workspace::show_banner(const QString& text, const char* role) {
  subtitle_->clear();
  banner_->setText(text);
  set_role(banner_, role);
  banner_->show();
}

QStringList Workspace::page_titles() const {
  QStringList titles;
  for (const Page& page : pages_) titles << qt(page.title);
  if (titles.isEmpty()) titles << "Overview";
  titles << "Compare" << "Plan" << "Assumptions";
  return titles + tools_.titles();
}

QString Workspace::current_title() const { return tabs_->tabText(tabs_->currentIndex()); }

void Workspace::list_tabs() {
  const QSignalBlocker quiet(tabs_);
  const QString current = current_title();
  const QStringList titles = page_titles();
  while (tabs_->count() > titles.size()) tabs_->removeTab(0);
  while (tabs_->count() < titles.size()) tabs_->addTab("");
  for (int i = 0; i < titles.size(); ++i) tabs_->setTabText(i, titles[i]);
  tools_.mark_closable(tabs_);
  show_page(current);
  const bool no_fabric = resolved_ && !applies(form_.settings, "cluster.fabric");
  tab_row_->arrange(no_fabric ? QStringList{"Fabric"} : QStringList());
}

void Workspace::show_page(const QString& title) {
  tabs_->setCurrentIndex(std::max(0, static_cast<int>(page_titles().indexOf(title))));
}

void Workspace::turn_page(int step) {
  tabs_->setCurrentIndex((tabs_->currentIndex() + step + tabs_->count()) % tabs_->count());
}

void Workspace::show_tab() {
  const QString title = current_title();
  const bool lacks_demand = title == "Fleet" && resolved_ && applies(form_.settings, "demand.utilization");
  demand_offers_->setVisible(lacks_demand);
  if (title == "Compare") return stack_->setCurrentWidget(compare_);
  if (title == "Plan") return stack_->setCurrentWidget(plan_);
  if (ToolView* tool = tools_.find(title)) return stack_->setCurrentWidget(tool);
  stack_->setCurrentWidget(page_);
  if (title == "Assumptions" && resolved_) return page_->show_page(assumptions_of(*resolved_));
  Page page = tabs_->currentIndex() < std::ssize(pages_) ? pages_[tabs_->currentIndex()] : Page{};
  std::erase_if(page.blocks, [](const Block& block) {
    const auto* paragraph = std::get_if<Paragraph>(&block);
    return paragraph != nullptr && paragraph->names_keys;
  });
  page_->show_page(std::move(page));
}

bool Workspace::busy() const { return worker_.busy() || compare_->busy() || plan_->busy() || tools_.busy(); }

bool Workspace::awaits_study() const {
  const auto* study = dynamic_cast<const StudyView*>(stack_->currentWidget());
  return study != nullptr && study->awaits_answer();
}

const Outcome* Workspace::study_outcome() const {
  const auto* study = dynamic_cast<const StudyView*>(stack_->currentWidget());
  return study != nullptr && study->outcome() ? &*study->outcome() : nullptr;
}

}  // namespace flopcast::gui
