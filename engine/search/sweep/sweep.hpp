#pragma once
#include <functional>

#include "engine/search/grid.hpp"

namespace flopcast::core {

inline constexpr int most_swept = 100'000;

// Every `count`th row, so that shards get alike work. Rows count from 1, and shard 0 is shard `count`.
struct Shard {
  int index = 1, count = 1;
};

struct SweptDesign {
  int row = 0;
  Settings settings;
  SharedDesign design;  // null where the settings are refused
  std::string refusal;
};

class Sweep {
 public:
  // Throws the first point's InputError if no point tried is a valid scenario, since the fault is then the user's.
  Sweep(Document document, Grid grid, Shard shard, const Library& library);

  const Grid& grid() const { return grid_; }
  // One valid point.
  const Resolved& sample() const { return sample_; }
  // Rows in the shard.
  int size() const;

  // Simulates the shard's rows after its first `done`, on all cores, and hands them over in order. Throws Cancelled.
  void run(int done, const Options& options, Context& context,
           const std::function<void(const SweptDesign&)>& take) const;

 private:
  int first_point() const { return (shard_.index + shard_.count - 1) % shard_.count; }
  Document document_at(int point) const;
  Resolved find_sample() const;

  Document document_;
  Grid grid_;
  Shard shard_;
  const Library& library_;
  Resolved sample_;
};

}  // namespace flopcast::core
