#pragma once
#include "engine/present/page.hpp"

namespace flopcast::core {

struct Resolved;

// Every setting that applies and who chose it, then the catalog parts in use and the sources of their figures.
Page assumptions_page(const Resolved& resolved);

}  // namespace flopcast::core
