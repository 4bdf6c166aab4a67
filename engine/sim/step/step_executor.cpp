#include "engine/sim/step/step_executor.hpp"

#include <deque>
#include <numeric>
#include <span>
#include <utility>

#include <optional>
#include "models/schema/input_error.hpp"
#include "models/training/pipeline_order.hpp"

namespace flopcast::core {
namespace {

SpanKind span_of(PassPart part) {
  return part == PassPart::forward           ? SpanKind::forward
         : part == PassPart::weight_gradient ? SpanKind::weight_gradient
                                             : SpanKind::backward;
}

// One step of one job, from now. Jobs that share a clock tell their events apart by `first_tag`.
class Executor {
 public:
  Executor(const StepProgram& programs, const RankMap& rank_map, int micro_batches, bool with_timeline,
           Traffic& traffic, int first_tag = 0)
      : programs_(programs),
        rank_map_(rank_map),
        micro_batches_(micro_batches),
        first_tag_(first_tag),
        with_timeline_(with_timeline),
        traffic_(traffic),
        streams_(rank_map.channels.size()) {
    orders_.reserve(stages());
    for (int stage = 0; stage < stages(); ++stage)
      orders_.push_back(PipelineOrder(programs.schedule, stages(), chunks(), micro_batches, stage).visits());
    for (const Rank& rank : rank_map.ranks) {
      const bool first_of_stage = gpus_.empty() || rank_map.ranks[gpus_.size() - 1].stage != rank.stage;
      gpus_.push_back({orders_[rank.stage], with_timeline && first_of_stage});
    }
    for (int id = 0; id < count_of(gpus_); ++id) {
      begin(id, stage_of(id).prologue);
      advance(id);
    }
  }

  // The share of its passes that the first rank has begun.
  double progress() const { return 1 - 1.0 * count_of(gpus_.front().to_visit) / count_of(orders_.front()); }
  bool done() const { return finished_ == count_of(gpus_); }

  void wake(Traffic::Wake wake) {
    if (wake.kind == Traffic::Wake::Kind::timer) {
      advance(wake.tag - first_tag_);
    } else {
      end_transfer(wake.tag - first_tag_);
    }
  }

  // Of a step that began with the clock.
  Execution result() && {
    result_.time = traffic_.now().since_start();
    result_.effort = traffic_.effort();
    for (const Gpu& gpu : gpus_) idle(traffic_.now() - gpu.blocked_at);
    for (Seconds& time : result_.breakdown) time /= count_of(gpus_);
    return std::move(result_);
  }

 private:
  enum class Phase { prologue, receiving, pass, sending, epilogue, done };
  enum class Block { none, stream, input, barrier };

  struct Gpu {
    std::span<const Visit> to_visit;
    bool traced;
    Phase phase = Phase::prologue;

    Visit visit, before;
    const Instruction *next = nullptr, *end = nullptr;
    FineInstant began, blocked_at;
    Block block = Block::none;
    Communicator awaited = Communicator::tp;
    int awaited_lane = 0;
    std::array<std::int64_t, communicator_count> started{};
    std::array<std::int64_t, 4> inbox{};  // by lane: in each, messages come in the order in which they are needed
  };
  struct Queued {
    const Transfer* transfer;
    int arrivals, lane;
  };
  struct Stream {
    std::deque<Queued> queue;
    std::int64_t completed = 0;
    bool running = false;
    FineInstant launched;
  };

  int stages() const { return count_of(programs_.stages); }
  int chunks() const { return count_of(programs_.stages.front()->chunks); }
  const StagePrograms& stage_of(int id) const { return *programs_.stages[rank_map_.ranks[id].stage]; }
  int channel_of(int id, Communicator stream) const { return rank_map_.ranks[id].channels[index_of(stream)]; }

  bool turns_back() const { return programs_.schedule == PipelineSchedule::dualpipe; }
  int lane_of(const Visit& visit) const {
    return (visit.pass() == Pass::forward ? 0 : 1) + (turns_back() ? 2 * visit.chunk : 0);
  }

  // Whether the visit's chunk has no other stage's before it, in the direction of `pass`.
  bool is_source(int id, const Visit& visit, Pass pass) const {
    const int number = chunk_number(programs_.schedule, stages(), rank_map_.ranks[id].stage, visit.chunk);
    if (pass == Pass::forward) return number == 0 || (turns_back() && number == stages());
    return number + 1 == stages() * chunks() || (turns_back() && number + 1 == stages());
  }
  bool receives(int id, const Visit& visit) const {
    return visit.part != PassPart::weight_gradient && !is_source(id, visit, visit.pass());
  }

  Communicator sender_for(const Visit& visit) const {
    const bool back_up = turns_back() && visit.chunk == 1;
    return (visit.pass() == Pass::forward) != back_up ? Communicator::pp_forward : Communicator::pp_backward;
  }

  const Program& program_for(int id) const {
    const Visit& visit = gpus_[id].visit;
    const ChunkPrograms& chunk = stage_of(id).chunks[visit.chunk];
    const bool last = visit.micro_batch + 1 == micro_batches_;
    switch (visit.part) {
      case PassPart::forward:
        return visit.micro_batch == 0 ? chunk.first_forward : chunk.forward;
      case PassPart::backward:
        return last ? chunk.last_backward : chunk.backward;
      case PassPart::input_gradient:
        return chunk.input_gradient;
      default:
        return last ? chunk.last_weight_gradient : chunk.weight_gradient;
    }
  }

  void begin(int id, const Program& program) {
    Gpu& gpu = gpus_[id];
    gpu.next = program.instructions().data();
    gpu.end = gpu.next + program.instructions().size();
    gpu.began = traffic_.now();
    for (std::size_t i = 0; i < activity_count; ++i) result_.breakdown[i] += program.busy()[i];
  }

  // With nothing to work on, and none of it on the wires. Without a pipeline, that is a wait for a straggler.
  void idle(Seconds time) {
    result_.breakdown.of(count_of(programs_.stages) > 1 ? Activity::bubble : Activity::jitter) += time;
  }

  bool block(int id, Block reason) {
    gpus_[id].block = reason;
    gpus_[id].blocked_at = traffic_.now();
    return false;
  }

  // These return false when the GPU must wait.
  bool drained(int id, Communicator stream, int lag) {
    if (streams_[channel_of(id, stream)].completed >= gpus_[id].started[index_of(stream)] - lag) return true;
    gpus_[id].awaited = stream;
    return block(id, Block::stream);
  }

  bool perform(int id) {
    Gpu& gpu = gpus_[id];
    const Instruction& instruction = *gpu.next;
    if (instruction.kind == Instruction::Kind::wait && !drained(id, instruction.stream, instruction.lag)) return false;
    ++gpu.next;
    if (instruction.kind == Instruction::Kind::start) start(id, instruction.stream, *instruction.transfer);
    if (instruction.kind == Instruction::Kind::barrier) return meet(id);
    if (instruction.kind != Instruction::Kind::compute) return true;
    const double slowness = rank_map_.ranks[id].slowness;
    result_.breakdown.of(Activity::jitter) += instruction.duration * (slowness - 1);
    traffic_.set_timer(instruction.duration * slowness + instruction.fixed, first_tag_ + id);
    return false;
  }

  bool meet(int id) {
    block(id, Block::barrier);
    if (++at_barrier_ < count_of(gpus_)) return false;
    for (int each = 0; each < count_of(gpus_); ++each) {
      idle(traffic_.now() - gpus_[each].blocked_at);
      gpus_[each].began = traffic_.now();
      traffic_.set_timer({}, first_tag_ + each);
    }
    return false;
  }

  bool has_input(int id, const Visit& visit) {
    if (!receives(id, visit) || gpus_[id].inbox[lane_of(visit)] > 0) return true;
    gpus_[id].awaited_lane = lane_of(visit);
    return block(id, Block::input);
  }

  void send_on(int id, const Visit& visit) {
    const Pass back = visit.pass() == Pass::forward ? Pass::backward : Pass::forward;
    if (visit.part == PassPart::weight_gradient || is_source(id, visit, back)) return;
    const Communicator sender = sender_for(visit);
    start(id, sender, sender == Communicator::pp_forward ? *programs_.activations : *programs_.gradients,
          lane_of(visit));
  }

  bool next_phase(int id) {
    Gpu& gpu = gpus_[id];
    switch (gpu.phase) {
      case Phase::receiving:
        if (!has_input(id, gpu.visit) || (gpu.visit.paired && !has_input(id, gpu.to_visit.front()))) return false;
        if (receives(id, gpu.visit)) --gpu.inbox[lane_of(gpu.visit)];
        begin(id, program_for(id));
        gpu.phase = Phase::pass;
        return true;
      case Phase::pass:
        trace(id, span_of(gpu.visit.part), gpu.began);
        if (gpu.before.paired) send_on(id, gpu.before);
        if (!gpu.visit.paired) send_on(id, gpu.visit);
        gpu.phase = Phase::sending;
        return true;
      case Phase::sending:
        if (programs_.sends_block && !drained(id, sender_for(gpu.visit), 0)) return false;
        [[fallthrough]];
      case Phase::prologue:
        gpu.phase = gpu.to_visit.empty() ? Phase::epilogue : Phase::receiving;
        if (gpu.phase == Phase::epilogue) {
          begin(id, stage_of(id).epilogue);
        } else {
          gpu.before = std::exchange(gpu.visit, gpu.to_visit.front());
          gpu.to_visit = gpu.to_visit.subspan(1);
        }
        return true;
      default:
        trace(id, SpanKind::optimizer, gpu.began);
        gpu.phase = Phase::done;
        gpu.blocked_at = traffic_.now();
        ++finished_;
        return false;
    }
  }

  void advance(int id) {
    Gpu& gpu = gpus_[id];
    gpu.block = Block::none;
    while (gpu.next != gpu.end ? perform(id) : next_phase(id)) {
    }
  }

  // A collective begins when every member has reached it and the one before has ended.
  void start(int id, Communicator communicator, const Transfer& transfer, int lane = 0) {
    const int channel = channel_of(id, communicator);
    Stream& stream = streams_[channel];
    const std::int64_t place = gpus_[id].started[index_of(communicator)]++ - stream.completed;
    if (place == std::ssize(stream.queue)) stream.queue.push_back({&transfer, 0, lane});
    ++stream.queue[place].arrivals;
    launch_if_ready(channel);
  }

  void launch_if_ready(int channel) {
    Stream& stream = streams_[channel];
    if (stream.running || stream.queue.empty() ||
        stream.queue.front().arrivals < count_of(rank_map_.channels[channel].ranks))
      return;
    const Transfer& transfer = *stream.queue.front().transfer;
    stream.running = true;
    stream.launched = traffic_.now();
    traffic_.launch(rank_map_.channels[channel].routes.at(transfer.pattern), transfer, first_tag_ + channel);
  }

  void end_transfer(int id) {
    const Channel& channel = rank_map_.channels[id];
    Stream& stream = streams_[id];
    const FineInstant launched = stream.launched;
    const int lane = stream.queue.front().lane;
    stream.queue.pop_front();
    stream.running = false;
    ++stream.completed;
    launch_if_ready(id);
    if (with_timeline_) trace_transfer(id, launched);
    if (channel.receiver >= 0) {
      Gpu& receiver = gpus_[channel.receiver];
      ++receiver.inbox[lane];
      if (receiver.block == Block::input && receiver.awaited_lane == lane)
        resume(channel.receiver, Activity::pp, launched);
    }
    for (const int rank : channel.ranks) {
      const Gpu& gpu = gpus_[rank];
      if (gpu.block == Block::stream && channel_of(rank, gpu.awaited) == id)
        resume(rank, activity_of(gpu.awaited), launched);
    }
  }

  // Only the part of a wait in which the transfer was on the wires is charged to it.
  void resume(int id, Activity activity, FineInstant launched) {
    const FineInstant blocked = gpus_[id].blocked_at, on_the_wires = std::max(launched, blocked);
    idle(on_the_wires - blocked);
    result_.breakdown.of(activity) += traffic_.now() - on_the_wires;
    advance(id);
  }

  void trace(int id, SpanKind kind, FineInstant since) {
    const Gpu& gpu = gpus_[id];
    if (!gpu.traced) return;
    result_.timeline.push_back({rank_map_.ranks[id].stage, kind, gpu.visit.micro_batch, gpu.visit.chunk,
                                since.since_start(), traffic_.now().since_start()});
  }

  void trace_transfer(int channel, FineInstant launched) {
    const int id = rank_map_.channels[channel].ranks.front();
    if (rank_map_.channels[channel].receiver >= 0) trace(id, SpanKind::pipeline_send, launched);
    for (const Communicator stream :
         {Communicator::shard, Communicator::replica, Communicator::expert_shard, Communicator::expert_replica}) {
      if (channel_of(id, stream) == channel) trace(id, SpanKind::data_parallel, launched);
    }
  }

  const StepProgram& programs_;
  const RankMap& rank_map_;
  int micro_batches_, first_tag_;
  bool with_timeline_;
  Traffic& traffic_;
  std::vector<std::vector<Visit>> orders_;  // by stage
  std::vector<Gpu> gpus_;
  std::vector<Stream> streams_;
  int at_barrier_ = 0, finished_ = 0;
  Execution result_;
};

Traffic::Wake next_wake(Traffic& traffic) {
  const Traffic::Wake wake = traffic.next();
  if (wake.kind != Traffic::Wake::Kind::nothing_left) return wake;
  throw InputError("training",
                   "a few micro batches would take over 50 days. Use a smaller model or sequence, or faster parts.");
}

}  // namespace

Execution execute(const StepProgram& programs, const RankMap& rank_map, int micro_batches, bool with_timeline,
                  const Context& context, double most_effort) {
  Traffic traffic(rank_map.links, context);
  traffic.keep_busy(rank_map.neighbours, rank_map.neighbours_transfer);
  Executor executor(programs, rank_map, micro_batches, with_timeline, traffic);
  while (!executor.done()) {
    // Most of the effort may come at either end, with the weights and the gradients.
    if (traffic.effort() > most_effort * (0.3 + 0.7 * executor.progress()))
      return {.effort = traffic.effort(), .finished = false};
    executor.wake(next_wake(traffic));
  }
  return std::move(executor).result();
}

std::vector<Seconds> execute_together(std::span<const RepeatedStep> jobs, Seconds duration, const Context& context) {
  constexpr int tags_of_a_job = 1 << 20;
  struct Running {
    std::optional<Executor> step;
    int steps = 0;
    Seconds last_end;
  };
  Traffic traffic(jobs.front().rank_map.links, context);
  std::vector<Running> running(jobs.size());
  for (int job = 0; job < count_of(jobs); ++job) traffic.set_timer(jobs[job].start, job * tags_of_a_job);
  while (traffic.now().since_start() < duration) {
    const Traffic::Wake wake = next_wake(traffic);
    const int job = wake.tag / tags_of_a_job;
    auto& [step, steps, last_end] = running[job];
    if (step) {
      step->wake(wake);
      if (!step->done()) continue;
      ++steps;
      last_end = traffic.now().since_start();
    }
    step.emplace(jobs[job].programs, jobs[job].rank_map, jobs[job].micro_batches, false, traffic, job * tags_of_a_job);
  }
  std::vector<Seconds> times(jobs.size());
  for (std::size_t job = 0; job < jobs.size(); ++job)
    times[job] = (running[job].last_end - jobs[job].start) / running[job].steps;
  return times;
}

}  // namespace flopcast::core
