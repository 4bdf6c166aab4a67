#include "engine/commands/request.hpp"

#include "engine/commands/handlers.hpp"
#include "engine/study/report.hpp"
#include "models/base/spelling.hpp"
#include "models/scenario/resolved.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

// A stage knows the key at fault, but not the document. Problems with an option or another file stay as they are.
InputError placed_in(const Document& document, const InputError& error) {
  std::vector<Problem> problems = error.problems();
  for (Problem& problem : problems) {
    if (!problem.key.empty() && Scenario::record().at_path(split(problem.key, '.').front()) != nullptr)
      problem = document.located(InputError({problem})).problems().front();
  }
  return InputError(std::move(problems));
}

// plan and advise size each design that they try.
template <class Asked>
Outcome handle_sized(const Asked& asked, Context& context) {
  if constexpr (requires { asked.scenario; } && !std::same_as<Asked, PlanRequest> &&
                !std::same_as<Asked, AdviseRequest>) {
    if (asked.scenario->scenario.size_is_open) {
      Asked sized = asked;
      // NOLINTNEXTLINE(modernize-make-shared): built in place, as below
      sized.scenario = SharedScenario(new Resolved(sized_to_service(*asked.scenario, context)));
      return handle(sized, context);
    }
  }
  return handle(asked, context);
}

}  // namespace

SharedScenario checked_scenario(const Document& document, const Library& library) {
  // Built in place: make_shared would need a move of the whole scenario, which is slow to compile.
  return SharedScenario(new Resolved(resolve(document, library)));  // NOLINT(modernize-make-shared)
}

Outcome run(const Request& request, Context& context) {
  const auto answer = [&context](const auto& asked) {
    try {
      std::optional<ShownCurrency> shown;
      if constexpr (requires { asked.scenario; }) shown.emplace(asked.scenario->scenario.finance.currency);
      return handle_sized(asked, context);
    } catch (const InputError& error) {
      if constexpr (requires { asked.scenario; }) throw placed_in(asked.scenario->document, error);
      throw;
    }
  };
  context.throw_if_cancelled();
  return std::visit(answer, request);
}

}  // namespace flopcast::core
