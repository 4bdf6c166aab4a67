#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/study/deploy/acceptance_plan.hpp"
#include "engine/study/deploy/nccl_assumptions.hpp"
#include "engine/study/deploy/quotas.hpp"
#include "engine/study/site/floor_detail.hpp"
#include "engine/study/site/pool_study.hpp"

namespace flopcast::core {

// One pool as something to order, install and accept, among those that will stand beside it. It refers to the scenario.
struct Installation {
  std::shared_ptr<const InstalledPool> ordered;
  PoolResult hardware;
  FloorDetail floor;
  Bill order;                     // with the racks and their PDUs, which the catalog does not price
  InstalledPools scheduled;       // all that are held when it arrives
  std::vector<TeamQueue> queues;  // over those
  std::vector<NcclAssumption> nccl;
  std::shared_ptr<const Resolved> reference;  // the pool alone, with the job that it is accepted on
  AcceptancePlan acceptance;
  Findings findings;
};

// Of the pool with this name, or else the first that is bought. Throws InputError and Cancelled.
Installation study_installation(const Resolved& resolved, const std::optional<std::string>& pool, Context& context);

}  // namespace flopcast::core
