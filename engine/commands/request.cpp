#include "engine/commands/request.hpp"

#include "engine/commands/handlers.hpp"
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

}  // namespace

SharedScenario checked_scenario(const Document& document, const Library& library) {
  // Built in place: make_shared would need a move of the whole scenario, which is slow to compile.
  return SharedScenario(new Resolved(resolve(document, library)));  // NOLINT(modernize-make-shared)
}

Outcome run(const Request& request, Context& context) {
  const auto answer = [&context](const auto& asked) {
    try {
      return handle(asked, context);
    } catch (const InputError& error) {
      if constexpr (requires { asked.scenario; }) throw placed_in(asked.scenario->document, error);
      throw;
    }
  };
  context.throw_if_cancelled();
  return std::visit(answer, request);
}

}  // namespace flopcast::core
