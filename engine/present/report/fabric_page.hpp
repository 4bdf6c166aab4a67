#pragma once
#include "engine/present/page.hpp"

namespace flopcast::core {

struct PoolResult;
struct Resolved;

// The fabric command's answer: the report's Fabric and Racks pages alone.
Answer fabric_answer(const Resolved& resolved, const PoolResult& pool);

}  // namespace flopcast::core
