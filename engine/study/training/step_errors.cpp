#include "engine/study/training/step_errors.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

namespace flopcast::core {
namespace {

// Shares of the variance, from the held-out errors of sources that ran one model on two GPUs. The rest belongs to the
// GPU's architecture.
constexpr double software_share = 0.15, part_share = 0.15;
// Of the time spent waiting for the network. Held-out collectives of middle size are about this far off.
constexpr double collectives_sigma = 0.2;
// The part of that in which two fabrics differ. Published steps on InfiniBand and tuned RoCE are within 2%.
constexpr double fabric_sigma = 0.1;

double network_share(const StepResult& step) {
  Seconds waiting;
  for (const BindingLink& link : step.links) waiting += step.breakdown.of(link.traffic);
  return waiting / step.time;
}

}  // namespace

Errors step_errors(const Machine& machine, const Training& training, const StepResult& step, double stack_range,
                   double gpu_range) {
  const Gpu& gpu = machine.gpu;
  const FabricSpec& fabric = machine.fabric;
  const double of_stack = std::pow(sigma_of_range(stack_range), 2), waiting = network_share(step);
  const double collectives = waiting * collectives_sigma, own_fabric = waiting * fabric_sigma;
  // The stack's range already holds the network's error, unless the step is mostly network.
  const double kernels = std::max(of_stack - collectives * collectives - own_fabric * own_fabric,
                                  (1 - waiting) * (1 - waiting) * of_stack);
  const double unmeasured = std::pow(sigma_of_range(gpu_range), 2) - of_stack;

  const std::string run = fmt::format("a measured run on the {}", gpu.name);
  const std::string test = fmt::format("nccl-tests on the {} fabric", fabric.transport.name);
  const std::string network = fmt::format("{} {}", fabric.transport.id, name_of(*fabric.routing));
  constexpr Error::Kind time = Error::Kind::time;
  Errors errors = {
      {time, "stack " + training.stack.id, "a measured run with " + training.stack.name,
       std::sqrt(software_share * kernels)},
      {time, fmt::format("architecture {} {}", gpu.architecture.id, name_of(training.precision)), run,
       std::sqrt((1 - software_share - part_share) * kernels + unmeasured)},
      {time, "gpu " + gpu.id, run, std::sqrt(part_share * kernels)},
      {time, "collectives", test, collectives},
      {time, "fabric " + network, test, own_fabric},
      {time,
       fmt::format("draw {} {} {} {}", network, machine.gpus, fabric.queue_pairs,
                   fmt::join(fabric.oversubscription, ":")),
       fmt::format("a measured run on the {} fabric, placed as it will be", fabric.transport.name), step.draw_spread}};
  std::erase_if(errors, [](const Error& error) { return error.sigma == 0; });
  return errors;
}

}  // namespace flopcast::core
