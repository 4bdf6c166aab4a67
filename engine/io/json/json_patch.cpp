#include "engine/io/json/json_patch.hpp"

#include <utility>
#include <vector>

#include "engine/io/json/json.hpp"

namespace flopcast::core {
namespace {

constexpr std::string_view blanks = " \t\n";

bool is_blank_text(std::string_view text) { return text.find_first_not_of(blanks) == text.npos; }

std::string take_trailing_blanks(std::string& text) {
  const std::size_t kept = text.find_last_not_of(blanks) + 1;
  std::string tail = text.substr(kept);
  text.resize(kept);
  return tail;
}

// The blanks and comments between two entries of an object or a list.
struct Gap {
  std::string text;  // less the comma
  bool comma = false;
  std::size_t end = 0;
};

Gap gap_from(std::string_view text, std::size_t at) {
  Gap gap;
  while (true) {
    const std::string_view rest = text.substr(at);
    std::size_t length = 1;
    if (rest.starts_with("//") || rest.starts_with('#')) {
      length = rest.find('\n');
    } else if (rest.starts_with("/*")) {
      length = rest.find("*/", 2) + 2;
    } else if (rest[0] != ',' && !is_blank_text(rest.substr(0, 1))) {
      break;
    }
    gap.comma = gap.comma || rest[0] == ',';
    if (rest[0] != ',') gap.text += rest.substr(0, length);
    at += length;
  }
  gap.end = at;
  return gap;
}

// What becomes of the entries of an object or a list.
struct Changes {
  struct Entry {
    const Value* before;
    const Value* after;  // null once removed
  };
  std::vector<Entry> entries;
  std::vector<std::string> added;
};

Changes member_changes(const Value& before, const Value& after) {
  Changes changes;
  for (const Member& member : before.members()) changes.entries.push_back({&member.value, after.find(member.key)});
  for (const Member& member : after.members()) {
    if (before.find(member.key) == nullptr) {
      changes.added.push_back(json_line(member.key) + ": " + json_line(member.value));
    }
  }
  return changes;
}

Changes item_changes(const Value& before, const Value& after) {
  Changes changes;
  auto next = after.items().begin();
  auto left = std::ssize(before.items());
  for (const Value& item : before.items()) {
    const bool surplus = left-- > after.items().end() - next;
    const bool removed = surplus && (next == after.items().end() || *next != item);
    changes.entries.push_back({&item, removed ? nullptr : &*next++});
  }
  for (; next != after.items().end(); ++next) changes.added.push_back(json_line(*next));
  return changes;
}

// The gap that is left when the entry between two gaps goes.
std::string closed_up(std::string before, const std::string& after, bool last) {
  if (is_blank_text(after) && !last) return before;
  // A line comment must keep the newline that ends it.
  if (is_blank_text(before) ? is_blank_text(after) : is_blank_text(after) && after.find('\n') != after.npos)
    take_trailing_blanks(before);
  return before + after;
}

std::string patched(std::string_view text, const Value& before, const Value& after);

std::string patched_entries(std::string_view text, const Origin& whole, const Changes& changes) {
  std::string result(1, text[whole.begin]);
  Gap gap = gap_from(text, whole.begin + 1);
  std::string pending = gap.text, separator;
  bool any = false;
  for (const auto& [before, after] : changes.entries) {
    const std::size_t line_start = gap.text.rfind('\n');
    if (line_start != std::string::npos && is_blank_text(gap.text.substr(line_start)))
      separator = gap.text.substr(line_start);
    const std::string_view key = text.substr(gap.end, before->origin.begin - gap.end);
    gap = gap_from(text, before->origin.end);
    if (after == nullptr) {
      pending = closed_up(pending, gap.text, gap.end + 1 == whole.end);
      continue;
    }
    result.append(std::exchange(any, true) ? "," : "").append(pending).append(key) += patched(text, *before, *after);
    pending = gap.text;
  }
  for (const std::string& entry : changes.added) {
    std::string closing = take_trailing_blanks(pending);
    const bool after_comment = !pending.empty();
    result.append(any ? "," : "").append(pending);
    result.append(!separator.empty() ? separator : after_comment ? "\n  " : any ? " " : "").append(entry);
    any = true;
    pending = std::move(closing);
  }
  return result + (gap.comma && any ? "," : "") + pending + text[whole.end - 1];
}

std::string patched(std::string_view text, const Value& before, const Value& after) {
  const Origin& origin = before.origin;
  if (before == after) return std::string(text.substr(origin.begin, origin.end - origin.begin));
  if (before.type() == after.type() && after.is(Value::Type::object)) {
    return patched_entries(text, origin, member_changes(before, after));
  }
  if (before.type() == after.type() && after.is(Value::Type::list)) {
    return patched_entries(text, origin, item_changes(before, after));
  }
  return json_line(after);
}

}  // namespace

std::string patched_json(std::string_view text, const Value& wanted) {
  const Value before = parse_json(text, "the saved text");
  return std::string(text.substr(0, before.origin.begin))
      .append(patched(text, before, wanted))
      .append(text.substr(before.origin.end));
}

}  // namespace flopcast::core
