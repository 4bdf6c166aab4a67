#include "gui/draft.hpp"

#include <utility>

#include "engine/io/files/text_file.hpp"
#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/scenario/scenario_writer.hpp"

namespace flopcast::gui {

class Draft::Step : public QUndoCommand {
 public:
  Step(Draft& draft, Document next, const QString& description)
      : QUndoCommand(description), draft_(draft), before_(draft.document_), after_(std::move(next)) {}
  void undo() override { draft_.show(before_); }
  void redo() override { draft_.show(after_); }

 private:
  Draft& draft_;
  Document before_, after_;
};

void Draft::start_new() {
  const Value cluster = Value::object({{"gpu", "h100-sxm"}, {"gpus", 512}});
  start_from({Value::object({{"cluster", cluster}, {"model", "llama3-70b"}})});
}

void Draft::start_from(Document document) { reset(std::move(document), "", ""); }

void Draft::open(const std::string& path) {
  const std::string text = read_text(path);
  reset(parse_document(text, path), text, path == "-" ? "" : path);
}

void Draft::open_example(const std::string& path) {
  open(path);
  file_.clear();
}

void Draft::save(const std::string& path) {
  std::string text = scenario_text(document_, text_, path);
  write_file(path, text);
  text_ = std::move(text);
  file_ = path;
  asks_where_ = false;
  history_.setClean();
}

bool Draft::file_has_changed() const {
  try {
    return !file_.empty() && read_text(file_) != text_;
  } catch (const InputError&) {
    return false;  // it is gone, so nothing can be lost
  }
}

void Draft::replace(Document document, const QString& description) {
  if (document.own == document_.own) return;
  if (amend) amend(document);
  history_.push(new Step(*this, std::move(document), description));
}

void Draft::reset(Document document, std::string text, std::string file) {
  text_ = std::move(text);
  file_ = std::move(file);
  asks_where_ = false;
  history_.clear();
  hold(std::move(document));
}

void Draft::hold(Document document) {
  known_ = document_ = std::move(document);
  stray_keys_ = take_stray_keys(known_);
}

void Draft::show(const Document& document) {
  hold(document);
  if (on_change) on_change();
}

}  // namespace flopcast::gui
