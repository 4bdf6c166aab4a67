#pragma once
#include <QUndoStack>
#include <functional>

#include "gui/stray_keys.hpp"

namespace flopcast::gui {

// The scenario being edited: its document, its history and its file. Whatever throws changes nothing.
class Draft {
 public:
  std::function<void()> on_change;       // after each step, undo and redo
  std::function<void(Document&)> amend;  // adds to a step whatever follows from it

  const Document& document() const { return document_; }
  // The document less its unknown keys, for studies.
  const Document& known() const { return known_; }
  const std::vector<StrayKey>& stray_keys() const { return stray_keys_; }
  QUndoStack& history() { return history_; }
  // Empty until a new scenario or an example has been saved.
  const std::string& file() const { return file_; }
  // The file that relative paths start from, if there is one.
  const std::string& home() const { return file_.empty() ? document_.path : file_; }

  void start_new();
  void start_from(Document document);
  void open(const std::string& path);
  // An example is a starting point: saving asks where.
  void open_example(const std::string& path);
  void save(const std::string& path);
  // By another program, since it was read or written here.
  bool file_has_changed() const;
  // The draft is no longer a version of its file, so the next save must ask where.
  bool asks_where() const { return file_.empty() || asks_where_; }
  void ask_where() { asks_where_ = true; }

  // A step that can be undone.
  void replace(Document document, const QString& description);

 private:
  class Step;
  void reset(Document document, std::string text, std::string file);
  void show(const Document& document);
  void hold(Document document);

  Document document_, known_;
  std::vector<StrayKey> stray_keys_;
  std::string text_;  // as last read or written
  std::string file_;
  bool asks_where_ = false;
  QUndoStack history_;
};

}  // namespace flopcast::gui
