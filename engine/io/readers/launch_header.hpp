#pragma once
#include <map>
#include <string>
#include <string_view>

#include "models/training/logged_run.hpp"

namespace flopcast::core {

// Gathers what Megatron-LM or torchtitan prints before its first step.
class LaunchHeader {
 public:
  // Whether the line is of a header.
  bool take(std::string_view line);
  LoggedSettings settings() const;

 private:
  bool take_argument(std::string_view line);
  bool take_mesh(std::string_view line);
  void take_token_batch(std::string_view line);
  bool take_torchtitan(std::string_view line);

  std::map<std::string, std::string, std::less<>> arguments_;  // Megatron-LM's
  LoggedSettings torchtitan_;
  std::optional<int> local_batch_, micro_batches_, stages_;  // of one replica, and of its pipeline
  bool parallelized_ = false;  // torchtitan has by then said whether it recomputes and compiles
};

}  // namespace flopcast::core
