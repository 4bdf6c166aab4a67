#include "engine/study/site_study.hpp"

#include "engine/study/report.hpp"
#include "models/scenario.hpp"

namespace flopcast::core {

bool needs_storage_network(const Scenario& /*scenario*/) { return true; }

SiteResult study_site(const Scenario& scenario, const Report& /*report*/) {
  const Cluster& cluster = scenario.cluster;
  return {cluster.gpus * cluster.power_cap, cluster.gpus * cluster.gpu.idle, cluster.gpus * cluster.power_cap,
          cluster.facility.pue};
}

}  // namespace flopcast::core
