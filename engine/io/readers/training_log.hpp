#pragma once
#include <string_view>
#include <vector>

#include "engine/io/table/table_rows.hpp"
#include "models/training/logged_run.hpp"

namespace flopcast::core {

inline constexpr std::size_t most_training_log_bytes = std::size_t{1} << 30;
inline constexpr int most_logged_steps = 1'000'000, most_logged_runs = 100;

bool mentions_training_log(std::string_view text);

// What Megatron-LM or torchtitan printed. Each run has a step that is not the first of its launch. Throws InputError.
std::vector<LoggedRun> read_training_log(const TableSource& source);

}  // namespace flopcast::core
