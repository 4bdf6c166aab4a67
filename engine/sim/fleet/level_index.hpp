#pragma once
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "models/base/numbers.hpp"

namespace flopcast::core {

// A set of small numbers, searched 64 at a time.
class BitSet {
 public:
  explicit BitSet(int size) : words_(ceil_div(size, 64)) {}

  bool contains(unsigned i) const { return (words_[i / 64] & bit(i)) != 0; }
  void insert(unsigned i) { words_[i / 64] |= bit(i); }
  void erase(unsigned i) { words_[i / 64] &= ~bit(i); }

  // The least member from `from` on that `excluded` lacks.
  std::optional<int> first(int from = 0, const BitSet* excluded = nullptr) const {
    std::uint64_t wanted = ~(bit(from) - 1);
    for (int w = from / 64; w < count_of(words_); ++w, wanted = ~std::uint64_t{0}) {
      if (excluded != nullptr) wanted &= ~excluded->words_[w];
      if (const std::uint64_t found = words_[w] & wanted) return w * 64 + std::countr_zero(found);
    }
    return std::nullopt;
  }
  std::optional<int> last() const {
    for (int w = count_of(words_) - 1; w >= 0; --w) {
      if (words_[w] != 0) return w * 64 + 63 - std::countl_zero(words_[w]);
    }
    return std::nullopt;
  }

 private:
  static std::uint64_t bit(unsigned i) { return std::uint64_t{1} << (i % 64); }

  std::vector<std::uint64_t> words_;
};

// Items by a small whole number that changes often, such as nodes by their free room: what best fit searches.
class LevelIndex {
 public:
  // Every item starts on level 0.
  LevelIndex(int items, int top_level)
      : levels_(items), counts_(top_level + 1), members_(top_level + 1, BitSet(items)), occupied_(top_level + 1) {
    for (int item = 0; item < items; ++item) enter(item);
  }

  int level(int item) const { return levels_[item]; }
  const BitSet& members(int level) const { return members_[level]; }
  std::optional<int> lowest_level_from(int level) const { return occupied_.first(level); }
  int highest_level() const { return occupied_.last().value_or(0); }

  void shift(int item, int by) {
    int& level = levels_[item];
    members_[level].erase(item);
    if (--counts_[level] == 0) occupied_.erase(level);
    level += by;
    enter(item);
  }

 private:
  void enter(int item) {
    const int level = levels_[item];
    members_[level].insert(item);
    if (counts_[level]++ == 0) occupied_.insert(level);
  }

  std::vector<int> levels_, counts_;
  std::vector<BitSet> members_;
  BitSet occupied_;
};

}  // namespace flopcast::core
