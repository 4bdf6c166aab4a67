#pragma once
#include <QStringList>
#include <vector>

namespace flopcast::gui {

// A shipped scenario. Its opening comment asks a question, and then gives the command that answers it.
struct Example {
  QString name, question, path;
  QString command;     // such as "plan"
  QString variations;  // that command's --vary, with semicolons between several
  QStringList others;  // the further scenarios that it names
};

// Those installed with the program, or else those of the source tree.
QString examples_folder();
std::vector<Example> examples_in(const QString& folder);

}  // namespace flopcast::gui
