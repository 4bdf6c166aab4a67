#pragma once
#include "engine/present/page.hpp"
#include "engine/search/calibration/calibration.hpp"

namespace flopcast::core {

Answer validation_answer(const Calibration& validation, const Catalog& catalog);
Answer calibration_answer(const Calibration& calibration, const Catalog& catalog);
// The catalog's fitted constants, with their meanings and bounds.
Answer constants_answer(const Catalog& catalog);

}  // namespace flopcast::core
