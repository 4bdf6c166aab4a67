#pragma once
#include <map>
#include <memory>
#include <vector>

#include "engine/study/check/test_model.hpp"
#include "models/collectives/published_sweep.hpp"

namespace flopcast::core {

// A published curve beside its prediction.
struct Reference {
  std::string id;
  CheckedTest test;
};

// The model's error on published clusters, from which follows how far under its prediction a healthy test may fall.
class ModelError {
 public:
  ModelError(const Library& library, Context& context);

  Allowance allowance(const TestModel& model, const CheckedTest& test);

 private:
  // Clusters on which the model errs alike.
  struct Kind {
    bool crosses_network = false, rack_domains = false, in_network = false, through_hosts = false;
    ScaleUp scale_up = ScaleUp::switched;
    auto operator<=>(const Kind&) const = default;
  };
  static Kind kind_of(const Cluster& cluster, Collective collective);
  const std::vector<Reference>& references_for(Kind kind);
  Allowance measured_allowance(const TestModel& model, const CheckedTest& test);

  const Library& library_;
  Context& context_;
  std::shared_ptr<const PublishedSweeps> published_;
  std::vector<std::pair<const PublishedSweep*, Resolved>> clusters_;
  std::map<Kind, std::vector<Reference>> by_kind_;
};

}  // namespace flopcast::core
