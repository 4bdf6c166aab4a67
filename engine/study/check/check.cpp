#include "engine/study/check/check.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/study/check/allowance.hpp"
#include "engine/study/check/as_tested.hpp"
#include "engine/study/check/check_findings.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

// The test as it was run: on its own GPUs, and with what its settings leave NCCL to choose.
TestModel model_of(const Resolved& resolved, const MeasuredSweep& sweep, Collective collective, Context& context) {
  Tuning tuning = forced_tuning(sweep.settings, collective);
  if (is_set(sweep.settings, "NCCL_NVLS_ENABLE", "0")) tuning = tuning.without_nvls();
  Resolved tested = resolve(as_tested(resolved, sweep), *resolved.library);
  // Groups that run side by side may have to share a node's NICs.
  const double nic_share = std::min(1.0, 1.0 * resolved.scenario.cluster.fabric.nics_per_node /
                                             tested.scenario.cluster.fabric.nics_per_node / sweep.groups_per_node);
  try {
    return {std::move(tested), collective, tuning, sweep.points, context, nic_share};
  } catch (const Partitioned&) {
    throw resolved.document.located({"cluster.faults", "partition the fabric, so no test can have run. Remove them."});
  }
}

}  // namespace

CheckResult study_check(const Resolved& resolved, const std::vector<MeasuredSweep>& log, Context& context) {
  if (log.empty()) return {.to_run = acceptance_tests(resolved, context)};
  CheckResult result{.has_log = true};
  ModelError error(*resolved.library, context);
  std::vector<TestEvidence> evidence;
  Findings skipped;
  for (const MeasuredSweep& sweep : log) {
    assess_run(sweep, result.findings);
    const std::optional<Collective> collective = named<Collective>(sweep.op);
    if (!collective || sweep.points.empty() || sweep.ranks == 1) {
      skipped.push_back({Severity::note, "test_skipped",
                         fmt::format("The {} test at line {} is passed over: it {}.", sweep.op, sweep.line,
                                     collective ? "moves no data" : "is not simulated")});
      continue;
    }
    const TestModel model = model_of(resolved, sweep, *collective, context);
    CheckedTest test = model.checked();
    test.groups = sweep.groups;
    test.allowance = error.allowance(model, test);
    evidence.push_back({&sweep, model, std::move(test)});
  }
  if (evidence.empty() && workable(result.findings)) {
    throw InputError("LOG", fmt::format("has no test that can be checked. {} Run all_reduce_perf on two GPUs or more.",
                                        skipped.front().message));
  }

  for (const TestEvidence& one : evidence) {
    Diagnosis diagnosis;
    if (is_slow(one.test)) diagnosis = diagnose(one, evidence, resolved.scenario.cluster);
    assess_speed(one, diagnosis, result.findings);
    result.tests.push_back(one.test);
    result.tests.back().causes = std::move(diagnosis.causes);
  }
  assess_match(resolved.scenario.cluster, evidence, result.findings);
  result.findings.insert(result.findings.end(), skipped.begin(), skipped.end());
  return result;
}

}  // namespace flopcast::core
