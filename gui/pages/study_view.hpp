#pragma once
#include <QWidget>
#include <optional>

#include "engine/present/page.hpp"
#include "gui/dialogs.hpp"
#include "gui/worker.hpp"

class QVBoxLayout;

namespace flopcast::core {
struct Design;
struct Scenario;
}  // namespace flopcast::core

namespace flopcast::gui {

class PageView;

// An answer, with the scenario whose assumptions its report lists.
struct Outcome {
  std::shared_ptr<const Scenario> scenario;
  Answer answer;
  std::vector<std::pair<std::string, std::shared_ptr<const Design>>> designs;  // named, in the order of the rows
};

using Study = std::function<Outcome(Context&)>;

// A tab that runs a study of its own, such as a comparison, and shows the answer below its controls.
class StudyView : public QWidget {
 public:
  StudyView(const QString& activity, const Dialogs& dialogs);

  void run(Study study);
  // Stops any study, and shows a hint in place of an answer.
  void prompt(const QString& hint);
  bool busy() const { return worker_.busy(); }
  const std::optional<Outcome>& outcome() const { return outcome_; }

 protected:
  QVBoxLayout* controls_;
  PageView* page_;

 private:
  Worker worker_;
  std::optional<Outcome> outcome_;
};

// Each as "key: message", one a line.
QString problems_text(const std::vector<Problem>& problems);

}  // namespace flopcast::gui
