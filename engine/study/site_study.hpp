#pragma once
#include "models/base/bill.hpp"
#include "models/base/finding.hpp"

namespace flopcast::core {

struct Scenario;
struct Report;

// Power, racks and storage.
struct SiteResult {
  Watts busy_it_power, idle_it_power;  // of the whole cluster, before PUE, with all and with none of its GPUs training
  Watts peak_power;                    // IT nameplate, after any cap
  double pue = 1;
  int racks = 0;
  Bytes storage_needed;  // the data set and the checkpoints kept
  Bill bill;             // storage, and in the facility category the cooling plant that only an own facility pays for
  Findings findings;
};

bool needs_storage_network(const Scenario& scenario);
// Needs the report's fabric, and its training and run if there is a model.
SiteResult study_site(const Scenario& scenario, const Report& report);

}  // namespace flopcast::core
