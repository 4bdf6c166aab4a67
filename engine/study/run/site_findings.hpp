#pragma once
#include "engine/study/run/site_study.hpp"

namespace flopcast::core {

Findings site_findings(const Scenario& scenario, const SiteResult& site);

}  // namespace flopcast::core
