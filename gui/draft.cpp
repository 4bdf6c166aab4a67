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
  reset({Value::object({{"cluster", cluster}, {"model", "llama3-70b"}})}, "", "");
}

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
  if (document.own != document_.own) history_.push(new Step(*this, std::move(document), description));
}

void Draft::reset(Document document, std::string text, std::string file) {
  text_ = std::move(text);
  file_ = std::move(file);
  asks_where_ = false;
  history_.clear();
  document_ = std::move(document);
}

void Draft::show(const Document& document) {
  document_ = document;
  if (on_change) on_change();
}

}  // namespace flopcast::gui
