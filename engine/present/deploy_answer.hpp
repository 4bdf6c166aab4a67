#pragma once
#include "engine/present/page.hpp"
#include "engine/study/installation.hpp"

namespace flopcast::core {

// A file of the order.
struct DeployFile {
  std::string name, purpose, text;
};

Answer deploy_answer(const Resolved& resolved, const Installation& installation, const std::vector<DeployFile>& files);

// "At least 528 TFLOP/s, where 660 is expected."
std::string pass_mark_text(const PassMark& mark);
// How to run the reference job as it was simulated.
std::string reference_job_text(const Installation& installation);

}  // namespace flopcast::core
