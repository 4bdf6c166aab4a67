#include "models/training/layout.hpp"

#include <fmt/core.h>

#include "models/hardware/machine.hpp"
#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& LayoutRequest::record() {
  using L = LayoutRequest;
  constexpr FieldRules degree{.min = 1, .max = most_gpus};
  static const Record record =
      Declare<L>()
          .field("micro_batch", &L::micro_batch, "Sequences in a micro batch.", {.min = 1, .max = 65536})
          .field("tp", &L::tp, "Tensor parallelism.", degree)
          .field("pp", &L::pp, "Pipeline stages.", {.min = 1, .max = 1024})
          .field("vpp", &L::vpp, "Interleaved chunks on each stage.", {.min = 1, .max = 1024})
          .field("cp", &L::cp, "Context parallelism.", degree)
          .field("ep", &L::ep, "Expert parallelism.", degree)
          .field("etp", &L::etp, "Tensor parallelism inside an expert.", degree)
          .field("zero", &L::zero,
                 "What data parallelism shards: 1 optimizer state, 2 gradients too, 3 weights too (FSDP).", {.max = 3})
          .field("sequence_parallel", &L::sequence_parallel, "Splits norms and residuals over the tensor group.")
          .field("recompute", &L::recompute, "What the backward pass works out again rather than stores.")
          .field("dp", &L::dp, "Data parallelism: gpus / (tp x pp x cp). Give a smaller one to leave GPUs idle.",
                 degree);
  return record;
}

LayoutRequest request_for(const Layout& l) {
  return {l.micro_batch, l.tp, l.pp, l.vpp, l.cp, l.ep, l.etp, l.zero, l.sequence_parallel, l.recompute, l.dp};
}

std::string summary(const Layout& layout) {
  std::string text;
  for (const auto& [name, degree] : {std::pair{"tp", layout.tp},
                                     {"cp", layout.cp},
                                     {"pp", layout.pp},
                                     {"vpp", layout.vpp},
                                     {"ep", layout.ep},
                                     {"etp", layout.etp}}) {
    if (degree > 1) text += fmt::format("{} {}, ", name, degree);
  }
  text += fmt::format("dp {}, micro batch {}, ZeRO {}", layout.dp, layout.micro_batch, layout.zero);
  if (layout.recompute != Recompute::none) text += fmt::format(", {} recomputation", name_of(layout.recompute));
  return text;
}

}  // namespace flopcast::core
