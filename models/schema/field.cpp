#include "models/schema/field.hpp"

#include <algorithm>
#include <utility>

namespace flopcast::core {

const Field* Record::find(std::string_view key) const {
  const auto found = std::ranges::find(fields, key, &Field::key);
  return found == fields.end() ? nullptr : &*found;
}

const Field* Record::at_path(std::string_view path) const {
  const auto take = [&path] {
    const std::string_view head = path.substr(0, path.find('.'));
    path.remove_prefix(std::min(path.size(), head.size() + 1));
    return head;
  };
  const Field* field = find(take());
  if (field != nullptr && field->list) take();
  if (field == nullptr || path.empty()) return field;
  return field->record != nullptr ? field->record->at_path(path) : nullptr;
}

Value Record::write(const void* owner) const {
  Value object = Value::object();
  for (const Field& field : fields) {
    Value value = field.write(owner, field);
    if (!value.is(Value::Type::null)) object.members().push_back({field.key, std::move(value)});
  }
  return object;
}

}  // namespace flopcast::core
