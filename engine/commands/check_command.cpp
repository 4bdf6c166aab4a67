#include "engine/commands/handlers.hpp"
#include "engine/io/readers/test_log.hpp"
#include "engine/present/cabling_answer.hpp"
#include "engine/present/check_answer.hpp"
#include "engine/present/serving_check_answer.hpp"
#include "engine/present/training_check_answer.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

Answer answer_to_log(const Resolved& resolved, const TestLog& log, Context& context) {
  if (log.fabric) return cabling_answer(resolved, study_cabling(cabling_plan(resolved.scenario), *log.fabric));
  if (!log.training.empty())
    return training_check_answer(resolved, study_training_check(resolved, log.training, context));
  if (!log.serving.empty()) return serving_check_answer(resolved, study_serving_check(resolved, log.serving, context));
  return check_answer(resolved, study_check(resolved, log.collectives, context));
}

}  // namespace

Outcome handle(const CheckRequest& request, Context& context) {
  const TestLog log = request.log ? read_test_log(*request.log) : TestLog{};
  return {answer_to_log(*request.scenario, log, context), request.scenario};
}

}  // namespace flopcast::core
