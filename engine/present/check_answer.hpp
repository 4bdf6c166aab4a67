#pragma once
#include "engine/present/page.hpp"
#include "engine/study/check/check.hpp"

namespace flopcast::core {

Answer check_answer(const Resolved& resolved, const CheckResult& result);

}  // namespace flopcast::core
