#pragma once
#include <QFrame>

#include "gui/forms/form.hpp"
#include "gui/questions.hpp"
#include "models/schema/library.hpp"

namespace flopcast::gui {

// A question's few fields, which edit a scenario of its own, and the button that asks it.
class QuestionCard : public QFrame {
 public:
  // Only ever with a valid scenario.
  using OnAsk = std::function<void(const Document&, const Route&)>;
  QuestionCard(const Question& question, std::shared_ptr<const Library> library, const OnAsk& on_ask);
  ~QuestionCard() override;

 private:
  void refresh();

  const Question& question_;
  std::shared_ptr<const Library> library_;
  Draft draft_;
  FormState state_;
  Form* form_;
  QLabel* other_problems_;
};

}  // namespace flopcast::gui
