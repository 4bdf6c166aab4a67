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
  Parameters parameters, trained;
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
        head_(head_part(job, routes)) {}

  StagePrograms stage(int stage) {
    StagePrograms programs;
    std::vector<std::vector<Bucket>> chunks;
    chunks.reserve(job_.layout.vpp);
    for (int index = 0; index < job_.layout.vpp; ++index) chunks.push_back(buckets_of(job_.chunk(stage, index)));

    std::vector<Tickets> gathers;
    for (const std::vector<Bucket>& buckets : chunks) {
      for (const Bucket& bucket : buckets)
        gathers.push_back(gathers_early() ? gather(programs.prologue, bucket) : Tickets{});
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

 private:
  bool scatters() const { return zero_ >= 2 || (zero_ == 1 && stack_.scatters_gradients); }
  bool reduces_early() const { return zero_ >= 2 || (stack_.gradient_overlap && (zero_ == 0 || scatters())); }
  bool gathers_early() const { return (zero_ == 1 || zero_ == 2) && stack_.weight_overlap; }
  Bytes bucket_size() const { return std::max(stack_.bucket, job_.shard_ranks() * stack_.bucket_per_rank); }

  void add_layers(Parts& parts, int count, bool moe, bool recomputing) {
    if (count == 0) return;
    const auto [known, added] = layers_.try_emplace({moe, recomputing});
    if (added) known->second = layer_part(job_, moe, recomputing, routes_);
    parts.insert(parts.end(), count, &known->second);
  }

  std::vector<Bucket> buckets_of(const Chunk& chunk) {
    Parts parts(chunk.embedding ? 1 : 0, &embedding_);
    add_layers(parts, chunk.recomputed_dense, false, true);
    add_layers(parts, chunk.dense_layers - chunk.recomputed_dense, false, false);
    add_layers(parts, chunk.recomputed_moe, true, true);
    add_layers(parts, chunk.moe_layers - chunk.recomputed_moe, true, false);
    if (chunk.head) parts.push_back(&head_);
    std::vector<Bucket> buckets;
    for (const ModelPart* part : parts) {
      if (buckets.empty() || zero_ == 3 || buckets.back().trained.total() * stack_.reduced_size >= bucket_size())
        buckets.emplace_back();
      buckets.back().parts.push_back(part);
      buckets.back().parameters = buckets.back().parameters + part->parameters;
      buckets.back().trained = buckets.back().trained + part->trained;
    }
    return buckets;
  }

  // FSDP moves a part in one call. Elsewhere a bucket limits the call, unless there is nothing to overlap it with.
  double calls_for(Collective collective, Bytes size, int parts) const {
    if (zero_ >= 2 || (collective != Collective::all_gather && !reduces_early())) return 1;
    if (collective == Collective::all_gather && stack_.weight_calls > 0) return parts * stack_.weight_calls;
    return std::max(1.0, size / bucket_size());
  }

  const Transfer* transfer(Communicator stream, Collective collective, Parameters parameters, Bytes element,
                           int parts = 1) {
    const bool of_experts = stream == Communicator::expert_shard || stream == Communicator::expert_replica;
    const Bytes size = (of_experts ? parameters.expert : parameters.dense) * element;
    return routes_.transfer(stream, collective, size, calls_for(collective, size, parts));
  }

  Tickets start(Program& program, Collective collective, Parameters parameters, Bytes element, int parts = 1) {
    Tickets tickets{};
    for (std::size_t i = 0; i < shard_streams.size(); ++i) {
      const Transfer* started = transfer(shard_streams[i], collective, parameters, element, parts);
      if (started == nullptr) continue;
      tickets[i] = program.start(shard_streams[i], *started);
      in_flight_ += started->time_alone;
    }
    return tickets;
  }

  // ZeRO 3 gathers all of a part's weights to use them. Otherwise only those that the optimizer has changed travel.
  Tickets gather(Program& program, const Bucket& bucket) {
    return start(program, Collective::all_gather, zero_ == 3 ? bucket.parameters : bucket.trained,
                 std::max(units::byte, job_.operand_size()), count_of(bucket.parts));
  }
  void reduce(Program& program, const Bucket& bucket) {
    start(program, scatters() ? Collective::reduce_scatter : Collective::all_reduce, bucket.trained,
          stack_.reduced_size);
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
    const auto both = [&](Program ModelPart::* pass, Program& usual, Program& last) {
      usual = backward(buckets, pass, zero_ >= 2);
      last = zero_ < 2 && reduces_early() ? backward(buckets, pass, true) : usual;
    };
    both(&ModelPart::backward, chunk.backward, chunk.last_backward);
    if (!splits_backward(job_.schedule())) return chunk;
    chunk.input_gradient = backward(buckets, &ModelPart::input_gradient, false);
    both(&ModelPart::weight_gradient, chunk.weight_gradient, chunk.last_weight_gradient);
    return chunk;
  }

  Program forward(const std::vector<Bucket>& buckets) {
    Program program;
    in_flight_ = {};
    Tickets fetched = zero_ == 3 && !buckets.empty() ? gather(program, buckets.front()) : Tickets{};
    for (std::size_t i = 0; i < buckets.size(); ++i) {
      in_flight_ = {};
      const Tickets needed = fetched;
      if (zero_ == 3 && i + 1 < buckets.size()) fetched = gather(program, buckets[i + 1]);
      wait_for(program, needed);
      for (const ModelPart* part : buckets[i].parts) run(program, part->forward);
    }
    if (job_.layout.pp > 1) program.idle(Activity::host, stack_.chunk_overhead);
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
      gather(unsent, bucket);
      for (const ModelPart* part : bucket.parts) run(program, part->forward);
    }
    return program;
  }

  Program backward(const std::vector<Bucket>& buckets, Program ModelPart::* pass, bool reducing) {
    Program program;
    in_flight_ = {};
    // The output layer is still gathered from the forward pass, and a weight's gradient needs no weights.
    const auto fetch = [&](int i) {
      const bool needed = zero_ == 3 && pass != &ModelPart::weight_gradient && i >= 0 &&
                          buckets[i].parts.front() != &head_ && buckets[i].parts.front() != &embedding_;
      return needed ? gather(program, buckets[i]) : Tickets{};
    };
    Tickets fetched = fetch(count_of(buckets) - 1);
    for (int i = count_of(buckets) - 1; i >= 0; --i) {
      wait_for(program, std::exchange(fetched, fetch(i - 1)));
      for (const ModelPart* part : std::views::reverse(buckets[i].parts)) run(program, part->*pass);
      if (reducing) reduce(program, buckets[i]);
    }
    if (job_.layout.pp > 1) program.idle(Activity::host, stack_.chunk_overhead);
    return program;
  }

  Program epilogue(int stage, const std::vector<std::vector<Bucket>>& chunks) {
    Program program;
    const auto for_each_bucket = [&](auto action) {
      for (const std::vector<Bucket>& buckets : chunks) {
        for (const Bucket& bucket : buckets) action(bucket);
      }
      for (const Communicator stream : shard_streams) program.wait(stream);
    };
    const Parameters parameters = job_.trained_in_stage(stage);
    for_each_bucket([&](const Bucket& bucket) {
      if (!reduces_early()) reduce(program, bucket);
    });
    const Parameters own{parameters.dense / job_.shard_ranks(), parameters.expert / job_.expert_ranks()};
    for (const Communicator replicas : {Communicator::replica, Communicator::expert_replica}) {
      if (const Transfer* across = transfer(replicas, Collective::all_reduce, own, stack_.reduced_size)) {
        program.start(replicas, *across);
        program.wait(replicas);
      }
    }
    // Clipping needs the norm of every stage's gradients.
    program.barrier();
    // Two stages hold the embedding, unless DualPipe has put both ends on one.
    if ((job_.model.tied_embeddings || job_.model.mtp_layers > 0) && job_.schedule() != PipelineSchedule::dualpipe) {
      const Bytes table = embedding_.trained.total() * stack_.reduced_size;
      if (const Transfer* tied = routes_.transfer(Communicator::pp_forward, Collective::send_recv, table))
        program.idle(Activity::pp, tied->time_alone);
    }
    program.compute(Activity::optimizer, optimizer_time(job_, parameters));
    for_each_bucket([&](const Bucket& bucket) {
      if ((zero_ == 1 || zero_ == 2) && !gathers_early()) gather(program, bucket);
    });
    program.idle(Activity::host, step_overhead_of(job_));
    program.idle(Activity::jitter, straggle_of(job_));
    return program;
  }

  const TrainingJob& job_;
  const Stack& stack_;
  int zero_;
  CommunicatorRoutes& routes_;
  ModelPart embedding_, head_;
  std::map<std::pair<bool, bool>, ModelPart> layers_;  // by whether it has experts, and whether it is recomputed
  std::map<const Program*, Seconds> least_times_;      // of the parts' passes, which every layer repeats
  Seconds in_flight_;
};

}  // namespace

CommunicatorRoutes routes_of(const TrainingJob& job, std::uint64_t seed, Fidelity fidelity, Context& context,
                             std::vector<int> nodes) {
  return {job.machine, {topology_spec(job.machine), job.mesh, job.training.neighbours, seed, std::move(nodes)},
          fidelity,    job.stack().network_efficiency,
          context,     job.graphed() ? job.stack().graph_latency_share : 1};
}

const Transfer* pipeline_send(const TrainingJob& job, CommunicatorRoutes& routes, Communicator direction) {
  return routes.transfer(direction, Collective::send_recv, job.tokens() * job.model.hidden / job.layout.tp * bf16_size);
}

bool sends_block(const TrainingJob& job) {
  return !splits_backward(job.schedule()) && (!job.stack().pipeline_overlap || job.layout.vpp == 1);
}

Seconds step_overhead_of(const TrainingJob& job) { return job.stack().step_overhead * job.host_share(); }

// The latest of n exponential delays comes about ln n means late.
Seconds straggle_of(const TrainingJob& job) {
  return job.stack().straggle * job.host_share() * std::log(job.layout.gpus());
}

StepProgram step_program(const TrainingJob& job, CommunicatorRoutes& routes) {
  StepBuilder builder(job, routes);
  StepProgram programs{.schedule = job.schedule(),
                       .activations = pipeline_send(job, routes, Communicator::pp_forward),
                       .gradients = pipeline_send(job, routes, Communicator::pp_backward),
                       .sends_block = sends_block(job)};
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

void for_each_send(const StepProgram& programs, int stage, int micro_batches, const VisitTransfer& visit) {
  const int stages = count_of(programs.stages);
  if (stages == 1) return;
  // Interleaved chunks wrap round from one end to the other. DualPipe's turn back.
  const double chunks = count_of(programs.stages[stage]->chunks),
               at_an_end = programs.schedule == PipelineSchedule::dualpipe ? 0 : chunks - 1;
  visit(Communicator::pp_forward, *programs.activations, micro_batches * (stage + 1 == stages ? at_an_end : chunks));
  visit(Communicator::pp_backward, *programs.gradients, micro_batches * (stage == 0 ? at_an_end : chunks));
}

void for_each_transfer(const StepProgram& programs, int stage, int micro_batches, const VisitTransfer& visit) {
  for_each_program(*programs.stages[stage], micro_batches, [&visit](const Program& program, double times) {
    for (const Instruction& instruction : program.instructions()) {
      if (instruction.transfer != nullptr) visit(instruction.stream, *instruction.transfer, times);
    }
  });
  for_each_send(programs, stage, micro_batches, visit);
}

std::map<std::pair<Communicator, Pattern>, Bytes> volumes_sent(const StepProgram& programs, int stage,
                                                               int micro_batches) {
  std::map<std::pair<Communicator, Pattern>, Bytes> volumes;
  for_each_transfer(programs, stage, micro_batches, [&](Communicator stream, const Transfer& transfer, double times) {
    volumes[{stream, transfer.pattern}] += times * transfer.volume;
  });
  return volumes;
}

}  // namespace flopcast::core
