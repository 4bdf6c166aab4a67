#include "engine/sim/step/step_traffic.hpp"

#include <algorithm>
#include <map>
#include "engine/sim/step/folded_step.hpp"
#include "engine/sim/step/step_program.hpp"

namespace flopcast::core {
namespace {

// In one step.
struct Sent {
  Bytes on_the_wire;  // with what the protocol adds
  Seconds time;
  Pattern pattern = Pattern::ring;
};

std::map<Communicator, Sent> sent_by_stage(const StepProgram& programs, int stage, int micro_batches,
                                           CommunicatorRoutes& routes) {
  std::map<Communicator, Sent> all;
  for_each_transfer(programs, stage, micro_batches, [&](Communicator stream, const Transfer& transfer, double times) {
    // A tree is taken as the ring that loads each node's NICs as much.
    const Bottlenecks& shape = routes.shape(stream);
    const double load = transfer.pattern == Pattern::exchange || transfer.pattern == Pattern::shift
                            ? 1
                            : sender_share(transfer.pattern, shape) / sender_share(Pattern::ring, shape);
    Sent& sent = all[stream];
    sent.on_the_wire += times * load * transfer.volume / transfer.efficiency.of(LinkKind::uplink);
    sent.time += times * (transfer.time_alone - transfer.latency);
    sent.pattern = transfer.pattern;
  });
  return all;
}

// A node's place among those of the job.
std::map<int, int> places_of_nodes(const TrainingJob& job, const ProcessGroups& groups) {
  std::map<int, int> places;
  for (int stage = 0; stage < job.layout.pp; ++stage) {
    for (const int gpu : groups.stage_gpus(stage)) places[gpu / job.machine.gpus_per_node] = 0;
  }
  int next = 0;
  for (auto& [node, place] : places) place = next++;
  return places;
}

// One communicator over all the stages, or a pipeline's from one stage, since those send at different times.
struct Sending {
  GroupPattern pattern = GroupPattern::ring;
  std::map<std::vector<int>, Bytes> edges;  // by group of nodes, what one sends to another in a step
  Seconds time;                             // in the stage that takes longest
};

std::map<Communicator, std::map<int, Sending>> sending_of(const TrainingJob& job, std::uint64_t seed,
                                                          Context& context) {
  // Exact routes keep the transfers within a scale-up domain, which another placement may split.
  CommunicatorRoutes routes = routes_of(job, seed, Fidelity::exact, context);
  const StepProgram programs = step_program(job, routes);
  const std::map<int, int> places = places_of_nodes(job, routes.groups());
  std::map<Communicator, std::map<int, Sending>> all;
  for (int stage = 0; stage < job.layout.pp; ++stage) {
    for (const auto& [stream, sent] : sent_by_stage(programs, stage, job.micro_batches(), routes)) {
      for (const std::vector<int>& gpus : routes.groups().groups(stream, stage)) {
        std::vector<int> nodes;
        for (const int gpu : gpus) {
          const int place = places.at(gpu / job.machine.gpus_per_node);
          if (nodes.empty() || nodes.back() != place) nodes.push_back(place);
        }
        // Gradients come back as activations go on, so two stages are a ring of two.
        if (nodes.size() < 2 || sent.time <= Seconds{} || stream == Communicator::pp_backward) continue;
        Sending& sending = all[stream][is_pipeline(stream) ? stage : 0];
        const bool exchange = sent.pattern == Pattern::exchange;
        sending.pattern = exchange ? GroupPattern::exchange : GroupPattern::ring;
        sending.time = std::max(sending.time, sent.time);
        sending.edges[nodes] += sent.on_the_wire * (exchange ? count_of(gpus) / std::pow(count_of(nodes), 2) : 1);
      }
    }
  }
  return all;
}

Seconds stretched_step(const TrainingJob& job, Communicator stream, double stretch, std::uint64_t seed,
                       Context& context) {
  CommunicatorRoutes routes = routes_of(job, seed, Fidelity::folded, context);
  if (stretch > 1) routes.stretch(stream, stretch);
  if (stretch > 1 && is_pipeline(stream)) routes.stretch(Communicator::pp_backward, stretch);
  const StepProgram programs = step_program(job, routes);
  return extrapolated(programs, map_ranks(routes, context), job.micro_batches(), context).time;
}

}  // namespace

JobTraffic traffic_of(const TrainingJob& job, std::uint64_t seed, Context& context) {
  const Machine machine = job.machine.without_bottlenecks();
  Training training = job.training;
  training.placement = Placement::packed;
  training.neighbours = Neighbours::none;
  const TrainingJob alone(machine, job.model, training, job.layout);
  const Seconds step = stretched_step(alone, {}, 1, seed, context);
  JobTraffic traffic;
  for (const auto& [stream, parts] : sending_of(alone, seed, context)) {
    std::array<double, tabulated_stretches.size()> delays{};
    for (std::size_t i = 0; i < delays.size(); ++i) {
      const Seconds stretched = stretched_step(alone, stream, tabulated_stretches[i], seed, context);
      delays[i] = std::max(0.0, stretched / step - 1) / count_of(parts);
    }
    for (const auto& [stage, sending] : parts) {
      TrafficKind& kind =
          traffic.emplace_back(TrafficKind{sending.pattern, {}, std::min(1.0, sending.time / step), delays});
      for (const auto& [nodes, bytes] : sending.edges) kind.groups.push_back({nodes, bytes / sending.time});
    }
  }
  return traffic;
}

}  // namespace flopcast::core
