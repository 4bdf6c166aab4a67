#pragma once
#include "engine/present/page.hpp"
#include "engine/study/check/cabling_check.hpp"

namespace flopcast::core {

struct Resolved;

Answer cabling_answer(const Resolved& resolved, const CablingCheck& result);

}  // namespace flopcast::core
