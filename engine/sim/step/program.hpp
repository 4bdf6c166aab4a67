#pragma once
#include <memory>
#include <vector>

#include "engine/sim/step/step_result.hpp"
#include "models/collectives/process_groups.hpp"
#include "models/collectives/tuner.hpp"
#include "models/training/training.hpp"

namespace flopcast::core {

// Each communicator is a stream: its transfers run one after another, beside the compute stream.
struct Instruction {
  enum class Kind { compute, start, wait, barrier } kind = Kind::compute;
  Communicator stream = Communicator::tp;
  Seconds duration;                    // compute: stretches on a slow GPU
  Seconds fixed;                       // compute: does not
  const Transfer* transfer = nullptr;  // start
  int lag = 0;                         // wait: how many of the stream's latest transfers may still be running
};

// What waiting for a stream counts as.
Activity activity_of(Communicator stream);

// What one GPU does for one pass of one chunk, or before or after its passes.
class Program {
 public:
  const std::vector<Instruction>& instructions() const { return instructions_; }
  const Breakdown& busy() const { return busy_; }
  const LinkTimes& sending() const { return sending_; }
  // With every transfer alone on the wires and none left over from before. Sharing can only add to it.
  Seconds least_time(double slowness = 1) const;

  // Time is counted apart from being spent, since transfers cut across kernels of several kinds.
  void count(Activity activity, Seconds time) { busy_.of(activity) += time; }
  void count(const Transfer& transfer) { sending_.add(transfer.sending); }
  void spend(Seconds duration, Seconds fixed = {});
  void compute(Activity activity, Seconds duration);
  void idle(Activity activity, Seconds duration);

  // Returns a ticket to wait for.
  int start(Communicator stream, const Transfer& transfer);
  void wait_for(Communicator stream, int ticket) { wait(stream, started(stream) - ticket); }
  void wait(Communicator stream, int lag = 0);
  void barrier() { instructions_.push_back({Instruction::Kind::barrier}); }
  void append(const Program& other);
  int started(Communicator stream) const { return started_[index_of(stream)]; }

 private:
  std::vector<Instruction> instructions_;
  Breakdown busy_{};
  LinkTimes sending_;
  std::array<int, communicator_count> started_{};
};

struct ChunkPrograms {
  Program first_forward, forward, backward, last_backward;
  Program input_gradient, weight_gradient, last_weight_gradient;  // the halves of a backward pass, where it is split
};

struct StagePrograms {
  Program prologue, epilogue;
  std::vector<ChunkPrograms> chunks;
};

// One step of a job, for any number of micro batches.
struct StepProgram {
  std::vector<std::shared_ptr<const StagePrograms>> stages;  // those with the same layers share their programs
  PipelineSchedule schedule = PipelineSchedule::one_f_one_b;
  const Transfer* activations = nullptr;  // to the next stage
  const Transfer* gradients = nullptr;    // to the one before
  bool sends_block = false;
};

}  // namespace flopcast::core
