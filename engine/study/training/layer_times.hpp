#pragma once
#include <map>
#include <memory>
#include <mutex>

#include "engine/study/training/layout_space.hpp"

namespace flopcast::core {

// One pass of one micro batch through a part of the model, with its tensor, context and expert traffic.
struct PassTime {
  Seconds usual;
  Seconds stretching;  // of that, the kernels that hide no traffic

  Seconds at(double slowness) const { return usual + (slowness - 1) * stretching; }
};

struct PartTimes {
  PassTime forward, backward;
  Seconds selective;  // what selective recomputation runs again
};

struct LayerTimes {
  PartTimes dense, moe, head;
};

// The least that a model's layers can take on one kind of node and NIC. They depend neither on the cluster's size nor
// on its switches, so a plan's searches share them. Threads may too.
class LayerTimeTable {
 public:
  static std::shared_ptr<const LayerTimeTable> of(const LayoutSpace& space, Context& context);

  // `rounds` is the number of micro batches for each stage, where pairs of passes hide the experts' traffic, and
  // else 1.
  LayerTimes times(const Layout& layout, int rounds, Context& context) const;

 private:
  struct Input {
    Machine machine;
    Transformer model;
    Training training;
    auto operator<=>(const Input&) const = default;
  };
  struct Known {
    std::mutex mutex;
    std::map<std::pair<Layout, int>, LayerTimes> times;
  };

  LayerTimes work_out(const Layout& layout, int rounds, Context& context) const;

  Input input_;
  std::unique_ptr<Known> known_ = std::make_unique<Known>();
};

}  // namespace flopcast::core
