#pragma once
#include "engine/study/training/layer_times.hpp"

namespace flopcast::core {

// What a split puts on its busiest links outside the layers, if they are evenly loaded.
struct SplitTraffic {
  std::vector<Seconds> sends;       // of one micro batch between each stage and the next, the last wrapping round
  Seconds send_on_nic;              // where every stage's leave their domain
  Seconds dense_byte, expert_byte;  // to reduce one byte of gradients, or gather one of weights

  // Both ways, for one micro batch.
  Seconds sends_of(int stage, int chunks) const;
  Seconds of(Parameters parameters, Bytes each) const {
    return (parameters.dense * dense_byte + parameters.expert * expert_byte) * (each / units::byte);
  }
};

// Lower bounds on a step that write no program, for ever more of a layout's fields.
class LayoutBounds {
 public:
  LayoutBounds(const LayoutSpace& space, Context& context);

  // Of tp, cp, ep and etp, with the model spread evenly over all the GPUs.
  Seconds of_layer_split(const Layout& layout) const;
  // With pp and dp too. It rises as dp falls.
  Seconds of_pipeline(const Layout& layout) const;
  // With the micro batch's part in the bubble.
  Seconds of_bubble(const Layout& split) const;
  // With the micro batch's own kernels, and the traffic between stages and replicas.
  Seconds of_split(const TrainingJob& split) const;
  Seconds of_variant(const TrainingJob& job, const SplitTraffic& traffic) const;

  SplitTraffic traffic_of(const TrainingJob& split) const;

 private:
  // One micro batch, forward and backward.
  struct ModelTime {
    Seconds whole, lightest_layer;
  };

  ModelTime least_of_variants(Layout layout, int rounds) const;
  const ModelTime& of_one_sequence(const Layout& layout) const;
  Seconds heaviest_stage(const ModelTime& time, int stages) const;
  Seconds pipelined(const ModelTime& time, const Layout& split) const;

  const LayoutSpace& space_;
  Context& context_;
  std::shared_ptr<const LayerTimeTable> table_;
  mutable std::map<std::array<int, 4>, ModelTime> sequence_times_;  // by tp, cp, ep and etp
};

}  // namespace flopcast::core
