#pragma once
#include <compare>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/schema/origin.hpp"

namespace flopcast::core {

struct Record;
class Reading;
class Value;

// A path as the user gave it, made relative to the file that holds it.
struct FilePath {
  std::string path;
  bool empty() const { return path.empty(); }
  auto operator<=>(const FilePath&) const = default;
};

// What every catalog part has.
struct Part {
  std::string id;  // of its base, for one that the user changed; empty for one given field by field
  std::string name;
  std::vector<std::pair<std::string, std::shared_ptr<const Provenance>>> provenances;

  Provenance provenance(std::string_view key) const;
  // Who vouches for a figure changes no result, so parts that differ only in that share their cached results.
  std::strong_ordering operator<=>(const Part& other) const {
    return id != other.id ? id <=> other.id : name <=> other.name;
  }
  bool operator==(const Part& other) const { return id == other.id && name == other.name; }
};

}  // namespace flopcast::core
