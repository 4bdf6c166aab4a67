#pragma once
#include "engine/search/design.hpp"

namespace flopcast::core {

struct Variation {
  std::string key;
  std::vector<Value> values;
};

// Every combination of some keys' values. The last key changes fastest.
class Grid {
 public:
  // Throws an InputError for a key given twice, or more than `most` points.
  Grid(std::vector<Variation> variations, int most);

  // Throws an InputError for a value that its key never takes.
  void check_values(const Catalog& catalog) const;

  const std::vector<Variation>& variations() const { return variations_; }
  int size() const { return size_; }
  Settings at(int index) const;

 private:
  std::vector<Variation> variations_;
  int size_ = 1;
};

}  // namespace flopcast::core
