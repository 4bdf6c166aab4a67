#pragma once
#include "engine/study/site/site_study.hpp"

namespace flopcast::core {

Findings site_findings(const Scenario& scenario, const SiteResult& site);

}  // namespace flopcast::core
