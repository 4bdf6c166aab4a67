#pragma once
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

#include "models/schema/value.hpp"

namespace flopcast::core {

// Parts by kind ("gpus", "models", ...) and id, as plain data. Copies are cheap.
class Catalog {
 public:
  // Lays a catalog file over what is here: {"version", "sources": {id: {title, date}}, KIND: {ID: PART}}. A part holds
  // fields, an optional "base", and "figures": groups of fields that share a "source", a "kind" and perhaps a "date".
  void add(const Value& file);
  void set(const std::string& kind, const std::string& id, std::string_view key, Value value);

  const std::string& version() const { return version_; }
  std::vector<std::string> kinds() const;
  std::vector<std::string> ids(std::string_view kind) const;
  // The id as the catalog spells it, whatever the letter case and spacing of `id`.
  std::optional<std::string> spelled(std::string_view kind, std::string_view id) const;
  // A part's fields over those of its bases. Each field's origin carries its provenance.
  std::optional<Value> find(std::string_view kind, std::string_view id) const;
  // The part's id, then those of its bases.
  std::vector<std::string> lineage(std::string_view kind, std::string_view id) const;

  // What was read from it, by type and id, until the catalog changes. Threads may share that.
  std::shared_ptr<const void> read_before(std::type_index type, const std::string& id) const;
  void keep_read(std::type_index type, const std::string& id, std::shared_ptr<const void> part) const;

 private:
  struct PartsRead;
  struct Entry {
    std::string id;
    std::shared_ptr<const Value> fields;
  };
  const Entry* entry(std::string_view kind, std::string_view id) const;
  Value flattened(const Value& part, const std::string& key) const;
  void put(const std::string& kind, const std::string& id, const Value& fields);

  std::string version_;
  std::shared_ptr<PartsRead> read_;
  std::map<std::string, std::vector<Entry>, std::less<>> parts_;
  std::shared_ptr<const Value> sources_ = std::make_shared<Value>(Value::object());
};

}  // namespace flopcast::core
