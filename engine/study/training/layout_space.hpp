#pragma once
#include <functional>

#include "engine/study/training/training_study.hpp"
#include "models/training/training_job.hpp"

namespace flopcast::core {

// The layouts that a request leaves open, field by field so that a search can pass over many at once. Those that the
// stack's framework would refuse are left out, unless the request leaves no other.
class LayoutSpace {
 public:
  // Throws an InputError that says why, if nothing divides the GPUs and the batch.
  LayoutSpace(const Machine& on, const Transformer& of, const Training& how);

  const Machine& machine;
  const Transformer& model;
  const Training& training;

  // Each choice of tp, cp, ep and etp.
  std::vector<Layout> layer_splits() const;
  // One of those with each pp, and the widest dp that divides the batch.
  std::vector<Layout> pipelines(const Layout& layer_split) const;
  // With the next dp down, where GPUs may idle.
  std::optional<Layout> narrower(const Layout& pipeline) const;
  // A pipeline with each micro batch, which makes it a split. The framework may not accept them all.
  std::vector<Layout> batchings(const Layout& pipeline) const;
  bool accepts(const Layout& split) const;
  // Visits each accepted split that has the widest dp and the smallest micro batch, until `visit` gives true.
  bool any_split(const std::function<bool(const Layout&)>& visit) const;
  // If the request leaves no choice.
  std::optional<Layout> only_layout() const;

  // False if even its leanest variant is far too large.
  bool might_fit(const Layout& split) const;
  std::vector<bool> sequence_splits(const Layout& split) const;
  // A split with each choice of vpp, ZeRO, sequence parallelism and recomputation.
  std::vector<Layout> variants(const Layout& split) const;
  TrainingJob job(const Layout& layout) const { return {machine, model, training, layout}; }

  // A layout that fits with every layer recomputed, with only as many recomputed as it takes.
  Layout least_recomputed(const TrainingJob& fitting) const;

 private:
  std::vector<int> partial_recomputations(const TrainingJob& job) const;
  bool may_idle() const;
  std::optional<Layout> with_dp_up_to(Layout layout, int most) const;
  // Stops, and gives true, as soon as `visit` does.
  template <class Visit>
  bool any_variant(const Layout& split, Visit visit) const;
  bool accepted(const Layout& layout) const;
  [[noreturn]] void refuse() const;

  std::vector<int> batch_divisors_;
  bool framework_runs_any_ = true;
};

// What the fullest GPU needs. With a `limit`, it stops at the first stage that needs more.
Bytes memory_needed(const TrainingJob& job, std::optional<Bytes> limit = {});

}  // namespace flopcast::core
