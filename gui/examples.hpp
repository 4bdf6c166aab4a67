#pragma once
#include <QStringList>
#include <vector>

namespace flopcast::gui {

// The way to a question's answer.
struct Route {
  QString command;     // such as "plan"; the simulation by default
  QString variations;  // that command's --vary, with semicolons between several
  QStringList others;  // the further scenarios that it names
  QString page;        // of the simulation; the first by default
};

// A shipped scenario. Its opening comment asks a question, gives the command that answers it, and after "Topic:" names
// the question of the first screen that it stands under.
struct Example {
  QString name, question, path, topic;
  Route route;
};

// Those installed with the program, or else those of the source tree.
QString examples_folder();
std::vector<Example> examples_in(const QString& folder);

}  // namespace flopcast::gui
