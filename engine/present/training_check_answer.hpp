#pragma once
#include "engine/present/page.hpp"
#include "engine/study/check/training_check.hpp"

namespace flopcast::core {

Answer training_check_answer(const Resolved& resolved, const TrainingCheck& result);

}  // namespace flopcast::core
