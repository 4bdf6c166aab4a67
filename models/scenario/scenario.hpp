#pragma once
#include <cstdint>
#include <optional>

#include "models/demand/demand.hpp"
#include "models/finance/finance.hpp"
#include "models/hardware/pool.hpp"
#include "models/scenario/plan_limits.hpp"
#include "models/serving/serving.hpp"
#include "models/site/reliability.hpp"
#include "models/site/site.hpp"
#include "models/training/training.hpp"

namespace flopcast::core {

// The first pool, and the site.
struct Cluster : Pool, Site {
  // Out of line, since every file that copies one would otherwise compile them again.
  Cluster();
  Cluster(const Cluster&);
  Cluster(Cluster&&) noexcept;
  Cluster& operator=(const Cluster&);
  Cluster& operator=(Cluster&&) noexcept;
  ~Cluster();

  static const Record& record();
};

// A document with every id looked up, every default filled and every field checked.
struct Scenario {
  int version = 1;
  std::string name;
  FilePath extends;
  std::vector<FilePath> catalog_files;
  std::uint64_t seed = 1;
  Cluster cluster;
  std::vector<Pool> more_pools;
  std::optional<Transformer> model;
  Training training;
  bool training_given = false;  // the document has the section
  std::optional<Serving> serving;
  bool size_is_open = false;  // the service decides the cluster's GPUs; until it has, they are one node's
  Reliability reliability;
  Demand demand;
  Finance finance;
  PlanLimits plan;

  Scenario();
  Scenario(const Scenario&);
  Scenario(Scenario&&) noexcept;
  Scenario& operator=(const Scenario&);
  Scenario& operator=(Scenario&&) noexcept;
  ~Scenario();

  Pools pools() const;  // the cluster first
  // Anything but one pool, bought in month 0 and kept to the horizon.
  bool has_pools() const { return !more_pools.empty() || cluster.dated(); }
  bool trains() const { return model && (training_given || !serving); }
  bool only_serves() const {
    return serving && !trains() && !demand.simulated() && demand.usage_files.empty() && more_pools.empty();
  }
  StorageNeed storage_need() const;
  std::string description() const;  // "Llama 3 70B on 512 H100"

  static const Record& record();
  void finish(Reading& reading);
};

}  // namespace flopcast::core
