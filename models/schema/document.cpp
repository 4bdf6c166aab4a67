#include "models/schema/document.hpp"

#include <algorithm>
#include <utility>

#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr int deepest_key = 16;

bool is_index(std::string_view word) { return word.size() < 9 && word.find_first_not_of("0123456789") == word.npos; }

void set_below(Value& parent, const Value* inherited, std::string_view key, std::string_view rest, Value value,
               bool removing) {
  const std::string_view head = rest.substr(0, rest.find('.'));
  const bool last = head.size() == rest.size();

  if (head.empty()) throw InputError(std::string(key), "not a key. Write a dotted path such as cluster.gpus.");

  Value* child = nullptr;
  if (is_index(head)) {
    // Lists replace rather than merge, so editing an inherited one copies it.
    if (parent.is(Value::Type::null) || (parent.is(Value::Type::object) && parent.members().empty()))
      parent = inherited != nullptr ? *inherited : Value();
    // A single item stands for a list of one.
    if (!parent.is(Value::Type::list)) parent = parent.is(Value::Type::null) ? Value::list() : Value::list({parent});
    const std::size_t index = std::stoul(std::string(head));
    std::vector<Value>& items = parent.items();
    if (removing && index >= items.size()) return;
    if (index > items.size()) {
      throw InputError(std::string(key),
                       "the list is not that long. The next index is " + std::to_string(items.size()) + ".");
    }
    if (last && removing) {
      items.erase(items.begin() + static_cast<std::ptrdiff_t>(index));
      return;
    }
    if (index == items.size()) items.emplace_back();
    child = &items[index];
    inherited = nullptr;
  } else {
    if (removing && parent.find(head) == nullptr) return;
    if (last && removing) return parent.erase(head);
    if (!parent.is(Value::Type::object)) {
      Value object = Value::object();
      object.origin.file = value.origin.file;
      parent = overlaid(parent, object);
    }
    child = parent.find(head) != nullptr ? parent.find(head) : &parent.set(head, {});
    if (inherited != nullptr) inherited = inherited->find(head);
  }
  if (last) {
    *child = std::move(value);
  } else {
    set_below(*child, inherited, key, rest.substr(head.size() + 1), std::move(value), removing);
  }
}

void edit(Document& document, std::string_view key, Value value, bool removing) {
  if (std::ranges::count(key, '.') > deepest_key || (!key.empty() && is_index(key.substr(0, key.find('.'))))) {
    throw InputError(std::string(clipped(key)), "not a key. Write a dotted path such as cluster.gpus.");
  }
  Value edited = document.own;
  set_below(edited, &document.inherited, key, key, std::move(value), removing);
  document.own = std::move(edited);
}

}  // namespace

Value Document::merged() const {
  Value result = overlaid(inherited, own);
  result.erase("extends");
  result.erase("$schema");  // for editors
  return result;
}

void Document::set(std::string_view key, Value value) {
  const bool removing = value.is(Value::Type::null);
  edit(*this, key, std::move(value), removing);
}

void Document::store(std::string_view key, Value value) { edit(*this, key, std::move(value), false); }

InputError Document::located(const InputError& error) const {
  const Value all = merged();
  std::vector<Problem> problems = error.problems();
  for (Problem& problem : problems) {
    if (problem.key.starts_with('-')) continue;
    for (std::string_view key = problem.key; !problem.origin.file && !key.empty();) {
      if (const Value* value = all.at_path(key)) problem.origin = value->origin;
      key = key.substr(0, key.rfind('.') == key.npos ? 0 : key.rfind('.'));
    }
    if (!problem.origin.file) problem.origin.file = own.origin.file;
  }
  return InputError(std::move(problems));
}

}  // namespace flopcast::core
