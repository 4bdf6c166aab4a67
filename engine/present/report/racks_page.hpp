#pragma once
#include "engine/present/page.hpp"

namespace flopcast::core {

struct Facility;
struct FloorDetail;
struct PoolResult;

// The page and its keys. Without the detail it has no drawings.
void add_floor(const Facility& facility, const PoolResult& pool, const FloorDetail* detail, Answer& answer);

}  // namespace flopcast::core
