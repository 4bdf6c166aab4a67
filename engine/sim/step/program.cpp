#include "engine/sim/step/program.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

namespace flopcast::core {

Activity activity_of(Communicator stream) {
  if (is_pipeline(stream)) return Activity::pp;
  if (!is_within_layer(stream)) return Activity::dp;
  return stream == Communicator::tp ? Activity::tp : stream == Communicator::cp ? Activity::cp : Activity::ep;
}

void Program::spend(Seconds duration, Seconds fixed) {
  if (duration + fixed <= Seconds{}) return;
  if (instructions_.empty() || instructions_.back().kind != Instruction::Kind::compute) instructions_.emplace_back();
  instructions_.back().duration += duration;
  instructions_.back().fixed += fixed;
}

void Program::compute(Activity activity, Seconds duration) {
  count(activity, duration);
  spend(duration);
}

void Program::idle(Activity activity, Seconds duration) {
  count(activity, duration);
  spend({}, duration);
}

int Program::start(Communicator stream, const Transfer& transfer) {
  instructions_.push_back({.kind = Instruction::Kind::start, .stream = stream, .transfer = &transfer});
  count(transfer);
  return ++started_[index_of(stream)];
}

void Program::wait(Communicator stream, int lag) {
  instructions_.push_back({.kind = Instruction::Kind::wait, .stream = stream, .lag = lag});
}

void Program::append(const Program& other) {
  if (instructions_.empty()) instructions_.reserve(2 * other.instructions_.size());
  for (const Instruction& instruction : other.instructions_) {
    if (instruction.kind == Instruction::Kind::compute) {
      spend(instruction.duration, instruction.fixed);
    } else {
      instructions_.push_back(instruction);
    }
  }
  for (std::size_t i = 0; i < activity_count; ++i) busy_[i] += other.busy_[i];
  sending_.add(other.sending_);
  for (std::size_t i = 0; i < communicator_count; ++i) started_[i] += other.started_[i];
}

Seconds Program::least_time(double slowness) const {
  if (instructions_.size() == 1) return slowness * instructions_.front().duration + instructions_.front().fixed;
  std::array<boost::container::small_vector<Seconds, 32>, communicator_count> ends;
  Seconds now;
  for (const Instruction& instruction : instructions_) {
    auto& stream = ends[static_cast<std::size_t>(instruction.stream)];
    now += slowness * instruction.duration + instruction.fixed;
    if (instruction.kind == Instruction::Kind::start) {
      stream.push_back(std::max(now, stream.empty() ? now : stream.back()) + instruction.transfer->least_time);
    } else if (instruction.kind == Instruction::Kind::wait && instruction.lag < count_of(stream)) {
      now = std::max(now, stream[stream.size() - 1 - instruction.lag]);
    }
  }
  return now;
}

}  // namespace flopcast::core
