#include "cli/command.hpp"

namespace flopcast::core {
namespace {

ExitStatus run_collective(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  CollectiveRequest request{*arguments.choice<Collective>("op"),
                            arguments.choice<Algorithm>("algorithm").value_or(Algorithm::automatic),
                            {},
                            arguments.has("exact")};
  for (const std::string& size : arguments.items("bytes")) {
    // As in nccl-tests, a bare K, M or G is a power of two.
    const bool binary = !size.empty() && std::string_view("KMG").find(size.back()) != std::string_view::npos;
    request.sizes.push_back(
        number_in("bytes", binary ? size + "iB" : size, {.min = 1, .max = 0x1p44}, unit_of_key("bytes")) * units::byte);
  }
  return invocation.answer(CollectiveTableRequest{invocation.scenario(), request});
}

}  // namespace

Command collective_command() {
  return {
      .name = "collective",
      .summary = "A table like nccl-tests' over all the cluster's GPUs, with the busiest links.",
      .details = "The scenario needs no model. training.placement applies.",
      .scenarios = Times::once,
      .options = {{"op", "OP", "all_reduce, all_gather, reduce_scatter, all_to_all, broadcast or send_recv.",
                   Times::once},
                  {"algorithm", "A",
                   "auto (the default), ring, tree, nvls or in_network. Across nodes, nvls is NVLS tree."},
                  {"bytes", "N,N...", "Sizes, such as 1048576, 100MB or 8G. By default 8 B to 16 GiB."},
                  {"exact", "", "Simulate every rank and every step."}},
      .examples =
          {"flopcast collective cluster.json --op all_reduce",
           "flopcast collective cluster.json --op all_to_all --bytes 1M,1G --set cluster.fabric.oversubscription=4"},
      .run = run_collective};
}

}  // namespace flopcast::core
