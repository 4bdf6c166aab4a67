#pragma once
#include "engine/study/site/site_study.hpp"

namespace flopcast::core {

// Whether the storage, the cooling and the feed are enough.
void assess_site(const SiteInput& input, SiteResult& site);

}  // namespace flopcast::core
