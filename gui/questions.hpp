#pragma once
#include "gui/examples.hpp"

namespace flopcast::gui {

// One of the things that people come to ask, with a scenario that is ready to answer it.
struct Question {
  QString title, summary, button;
  std::string scenario;                                     // JSON
  std::vector<std::pair<std::string, std::string>> fields;  // keys, with their labels here
  Route route;
};

const std::vector<Question>& questions();

}  // namespace flopcast::gui
