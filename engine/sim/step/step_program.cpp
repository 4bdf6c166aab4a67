#include "engine/sim/step/step_program.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "engine/sim/step/layer_program.hpp"

namespace flopcast::core {
namespace {

constexpr std::array<Communicator, 2> shard_streams = {Communicator::shard, Communicator::expert_shard};

using Parts = std::vector<const ModelPart*>;
using Tickets = std::array<int, 2>;  // on each of the shard streams; 0 for none

// Consecutive parts whose weights or gradients travel together.
struct Bucket {
  Parts parts;
  Parameters parameters;
};

// Adds data parallelism to the model's parts, stage by stage.
class StepBuilder {
 public:
  StepBuilder(const TrainingJob& job, CommunicatorRoutes& routes)
      : job_(job),
        stack_(job.stack()),
        zero_(job.layout.zero),
        routes_(routes),
        embedding_(embedding_part(job, routes)),
        head_(head_part(job, routes)) {
    if (job.model.moe_layers() < job.model.layers) dense_ = layer_part(job, false, routes);
    if (job.model.moe_layers() > 0) moe_ = layer_part(job, true, routes);
  }

  StagePrograms stage(int stage) {
    StagePrograms programs;
    std::vector<std::vector<Bucket>> chunks;
    chunks.reserve(job_.layout.vpp);
    for (int index = 0; index < job_.layout.vpp; ++index) chunks.push_back(buckets_of(job_.chunk(stage, index)));

    std::vector<Tickets> gathers;
    for (const std::vector<Bucket>& buckets : chunks) {
      for (const Bucket& bucket : buckets)
        gathers.push_back(gathers_early() ? gather(programs.prologue, bucket.parameters) : Tickets{});
    }
    auto next_gather = gathers.cbegin();
    programs.chunks.reserve(chunks.size());
    for (int index = 0; index < job_.layout.vpp; ++index) {
      const bool as_before = index > 0 && job_.chunk(stage, index) == job_.chunk(stage, index - 1);
      programs.chunks.push_back(as_before ? programs.chunks.back() : passes(chunks[index]));
      ChunkPrograms& chunk = programs.chunks.back();
      if (gathers_early()) chunk.first_forward = forward_after(chunks[index], programs.prologue, next_gather);
    }
    programs.epilogue = epilogue(stage, chunks);
    return programs;
  }

  const Transfer* send(Communicator direction) {
    return routes_.transfer(direction, Collective::send_recv,
                            job_.tokens() * job_.model.hidden / job_.layout.tp * bf16_size);
  }

 private:
  bool scatters() const { return zero_ >= 2 || (zero_ == 1 && stack_.scatters_gradients); }
  bool reduces_early() const { return zero_ >= 2 || (stack_.gradient_overlap && (zero_ == 0 || scatters())); }
  bool gathers_early() const { return (zero_ == 1 || zero_ == 2) && stack_.weight_overlap; }
  Bytes bucket_size() const { return std::max(stack_.bucket, job_.shard_ranks() * stack_.bucket_per_rank); }

  std::vector<Bucket> buckets_of(const Chunk& chunk) const {
    Parts parts(chunk.embedding ? 1 : 0, &embedding_);
    parts.insert(parts.end(), chunk.dense_layers, &dense_);
    parts.insert(parts.end(), chunk.moe_layers, &moe_);
    if (chunk.head) parts.push_back(&head_);
    std::vector<Bucket> buckets;
    for (const ModelPart* part : parts) {
      if (buckets.empty() || zero_ == 3 || buckets.back().parameters.total() * stack_.reduced_size >= bucket_size())
        buckets.emplace_back();
      buckets.back().parts.push_back(part);
      buckets.back().parameters = buckets.back().parameters + part->parameters;
    }
    return buckets;
  }

  const Transfer* transfer(Communicator stream, Collective collective, Parameters parameters, Bytes element) {
    const Bytes size = (stream == Communicator::expert_shard ? parameters.expert : parameters.dense) * element;
    // FSDP moves a part in one call; elsewhere a bucket limits the call.
    return routes_.transfer(stream, collective, size, zero_ >= 2 ? 1 : std::max(1.0, size / bucket_size()));
  }

  Tickets start(Program& program, Collective collective, Parameters parameters, Bytes element) {
    Tickets tickets{};
    for (std::size_t i = 0; i < shard_streams.size(); ++i) {
      const Transfer* started = transfer(shard_streams[i], collective, parameters, element);
      if (started == nullptr) continue;
      tickets[i] = program.start(shard_streams[i], *started);
      in_flight_ += started->time_alone;
    }
    return tickets;
  }

  Tickets gather(Program& program, Parameters parameters) {
    return start(program, Collective::all_gather, parameters,
                 job_.fp8() && stack_.caches_fp8_weights ? units::byte : bf16_size);
  }
  void reduce(Program& program, Parameters parameters) {
    start(program, scatters() ? Collective::reduce_scatter : Collective::all_reduce, parameters, stack_.reduced_size);
  }
  static void wait_for(Program& program, Tickets tickets) {
    for (std::size_t i = 0; i < shard_streams.size(); ++i) {
      if (tickets[i] > 0) program.wait_for(shard_streams[i], tickets[i]);
    }
  }

  // Runs a part, slowed by whatever data-parallel traffic is still beside it.
  void run(Program& program, const Program& pass) {
    program.append(pass);
    if (in_flight_ <= Seconds{}) return;
    const auto [known, added] = least_times_.try_emplace(&pass);
    if (added) known->second = pass.least_time();
    const Seconds overlapped = std::min(in_flight_, known->second);
    program.compute(Activity::dp, stack_.interference * overlapped);
    in_flight_ -= overlapped;
  }

  ChunkPrograms passes(const std::vector<Bucket>& buckets) {
    ChunkPrograms chunk;
    chunk.forward = forward(buckets);
    if (!gathers_early()) chunk.first_forward = chunk.forward;
    chunk.backward = backward(buckets, zero_ >= 2);
    chunk.last_backward = zero_ < 2 && reduces_early() ? backward(buckets, true) : chunk.backward;
    return chunk;
  }

  Program forward(const std::vector<Bucket>& buckets) {
    Program program;
    in_flight_ = {};
    Tickets fetched = zero_ == 3 && !buckets.empty() ? gather(program, buckets.front().parameters) : Tickets{};
    for (std::size_t i = 0; i < buckets.size(); ++i) {
      in_flight_ = {};
      const Tickets needed = fetched;
      if (zero_ == 3 && i + 1 < buckets.size()) fetched = gather(program, buckets[i + 1].parameters);
      wait_for(program, needed);
      for (const ModelPart* part : buckets[i].parts) run(program, part->forward);
    }
    return program;
  }

  // The first micro batch waits for each bucket of the weights that the prologue gathers.
  Program forward_after(const std::vector<Bucket>& buckets, const Program& prologue,
                        std::vector<Tickets>::const_iterator& gathers) {
    Program program;
    for (const Bucket& bucket : buckets) {
      const Tickets tickets = *gathers++;
      for (std::size_t i = 0; i < shard_streams.size(); ++i) {
        if (tickets[i] > 0) program.wait(shard_streams[i], prologue.started(shard_streams[i]) - tickets[i]);
      }
      Program unsent;
      in_flight_ = {};
      gather(unsent, bucket.parameters);
      for (const ModelPart* part : bucket.parts) run(program, part->forward);
    }
    return program;
  }

  Program backward(const std::vector<Bucket>& buckets, bool reducing) {
    Program program;
    in_flight_ = {};
    // The output layer is still gathered from the forward pass, and the embedding's gradient needs no weights.
    const auto fetch = [&](int i) {
      const bool needed =
          zero_ == 3 && i >= 0 && buckets[i].parts.front() != &head_ && buckets[i].parts.front() != &embedding_;
      return needed ? gather(program, buckets[i].parameters) : Tickets{};
    };
    Tickets fetched = fetch(count_of(buckets) - 1);
    for (int i = count_of(buckets) - 1; i >= 0; --i) {
      wait_for(program, std::exchange(fetched, fetch(i - 1)));
      for (const ModelPart* part : std::views::reverse(buckets[i].parts)) run(program, part->backward);
      if (reducing) reduce(program, buckets[i].parameters);
    }
    return program;
  }

  Program epilogue(int stage, const std::vector<std::vector<Bucket>>& chunks) {
    Program program;
    const auto for_each_bucket = [&](auto action) {
      for (const std::vector<Bucket>& buckets : chunks) {
        for (const Bucket& bucket : buckets) action(bucket.parameters);
      }
      for (const Communicator stream : shard_streams) program.wait(stream);
    };
    const Parameters parameters = job_.stage_parameters(stage);
    for_each_bucket([&](Parameters bucket) {
      if (!reduces_early()) reduce(program, bucket);
    });
    if (const Transfer* across = transfer(Communicator::replica, Collective::all_reduce,
                                          parameters * (1.0 / job_.shard_ranks()), stack_.reduced_size)) {
      program.start(Communicator::replica, *across);
      program.wait(Communicator::replica);
    }
    // Clipping needs the norm of every stage's gradients.
    program.barrier();
    if (job_.model.tied_embeddings) {
      const Bytes table = job_.embedding_parameters().total() * stack_.reduced_size;
      if (const Transfer* tied = routes_.transfer(Communicator::pp_forward, Collective::send_recv, table))
        program.idle(Activity::pp, tied->time_alone);
    }
    program.compute(Activity::optimizer, optimizer_time(job_, parameters));
    for_each_bucket([&](Parameters bucket) {
      if ((zero_ == 1 || zero_ == 2) && !gathers_early()) gather(program, bucket);
    });
    program.idle(Activity::host, stack_.step_overhead);
    // The latest of n exponential delays comes about ln n means late.
    program.idle(Activity::jitter, stack_.straggle * std::log(job_.layout.gpus()));
    return program;
  }

  const TrainingJob& job_;
  const Stack& stack_;
  int zero_;
  CommunicatorRoutes& routes_;
  ModelPart embedding_, head_, dense_, moe_;
  std::map<const Program*, Seconds> least_times_;  // of the parts' passes, which every layer repeats
  Seconds in_flight_;
};

}  // namespace

CommunicatorRoutes routes_of(const TrainingJob& job, std::uint64_t seed, Fidelity fidelity, Context& context) {
  return {job.machine,
          {topology_spec(job.machine), job.mesh, job.training.neighbours, seed},
          fidelity,
          job.stack().network_efficiency,
          context};
}

StepProgram step_program(const TrainingJob& job, CommunicatorRoutes& routes) {
  StepBuilder builder(job, routes);
  StepProgram programs{.schedule = job.training.schedule,
                       .activations = builder.send(Communicator::pp_forward),
                       .gradients = builder.send(Communicator::pp_backward),
                       .sends_block = !job.stack().pipeline_overlap || job.layout.vpp == 1};
  for (int stage = 0; stage < job.layout.pp; ++stage) {
    programs.stages.push_back(job.repeats_stage_before(stage)
                                  ? programs.stages.back()
                                  : std::make_shared<const StagePrograms>(builder.stage(stage)));
  }
  return programs;
}

void for_each_program(const StagePrograms& stage, int micro_batches,
                      const std::function<void(const Program&, double)>& visit) {
  visit(stage.prologue, 1);
  visit(stage.epilogue, 1);
  for (const ChunkPrograms& chunk : stage.chunks) {
    visit(chunk.first_forward, 1);
    visit(chunk.forward, micro_batches - 1);
    visit(chunk.backward, micro_batches - 1);
    visit(chunk.last_backward, 1);
  }
}

std::map<std::pair<Communicator, Pattern>, Bytes> volumes_sent(const StepProgram& programs, int stage,
                                                               int micro_batches) {
  std::map<std::pair<Communicator, Pattern>, Bytes> volumes;
  const auto add = [&volumes](Communicator stream, const Transfer* transfer, double times) {
    if (transfer != nullptr) volumes[{stream, transfer->pattern}] += times * transfer->volume;
  };
  const StagePrograms& own = *programs.stages[stage];
  for_each_program(own, micro_batches, [&add](const Program& program, double times) {
    for (const Instruction& instruction : program.instructions()) add(instruction.stream, instruction.transfer, times);
  });
  const double chunks = count_of(own.chunks);
  add(Communicator::pp_forward, programs.activations,
      micro_batches * (stage + 1 == count_of(programs.stages) ? chunks - 1 : chunks));
  add(Communicator::pp_backward, programs.gradients, micro_batches * (stage == 0 ? chunks - 1 : chunks));
  return volumes;
}

// A stage cannot start before the first micro batch reaches it. Its last backward pass must then go down the line,
// and the first stage must reduce its gradients.
Seconds least_step_time(const StepProgram& programs, int micro_batches) {
  const auto closing = [](const StagePrograms& stage) {
    Program program = stage.chunks.front().last_backward;
    program.append(stage.epilogue);
    return program.least_time() - stage.chunks.front().last_backward.least_time();
  };
  const Seconds close = closing(*programs.stages.front());
  Seconds least, lead, work, passing;
  const StagePrograms* before = nullptr;
  for (const auto& stage : programs.stages) {
    if (std::exchange(before, stage.get()) != stage.get()) {
      work = {};
      for (const ChunkPrograms& chunk : stage->chunks) {
        work += (micro_batches - 1) * (chunk.forward.least_time() + chunk.backward.least_time()) +
                chunk.first_forward.least_time() + chunk.last_backward.least_time();
      }
      passing = stage->chunks.front().first_forward.least_time() + stage->chunks.front().last_backward.least_time();
    }
    least = std::max(least, lead + work + close);
    lead += passing;
  }
  return least;
}

}  // namespace flopcast::core
