#pragma once
#include "engine/io/table/table_reader.hpp"
#include "models/schema/document.hpp"

namespace flopcast::core {

// A table whose columns are scenario keys, by their last word, beside some figures.
class ScenarioTable {
 public:
  // The cluster's keys are always among the columns. Each of `sections` is a key's start and the words that may follow.
  using Sections = std::vector<std::pair<std::string, std::string_view>>;
  ScenarioTable(const TableSource& source, std::vector<TableColumn> figures, Sections sections = {});

  TableReader* operator->() { return &table_; }
  // The document with this row's keys set.
  Document row(Document document);

 private:
  int first_key_;
  std::vector<std::string> keys_;
  TableReader table_;
};

}  // namespace flopcast::core
