#include "cli/design_options.hpp"

namespace flopcast::core {
namespace {

ExitStatus run_check(Invocation& invocation) {
  return invocation.answer(CheckRequest{invocation.scenario(), invocation.arguments.text("LOG")});
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .summary = "Is this cluster cabled as planned, and as fast as it should be?",
          .details =
              "A slow cluster gets the likely causes, and a miscabled one each fault; both give exit status 3. With no "
              "log, it lists the acceptance tests to run and what to expect.",
          .scenarios = Times::once,
          .operands = {{"LOG",
                        "The output of ibnetdiscover, nccl-tests, rccl-tests, Megatron-LM, torchtitan, vllm bench "
                        "serve, SGLang's bench_serving or AIPerf.",
                        Times::optional}},
          .options = {report_option()},
          .examples = {"flopcast check cluster.json", "flopcast check cluster.json all_reduce.log",
                       "flopcast check cluster.json ibnetdiscover.txt", "flopcast check job.json megatron.log",
                       "flopcast check service.json vllm-bench.json"},
          .run = run_check};
}

}  // namespace flopcast::core
