#include "cli/command.hpp"

namespace flopcast::core {
namespace {

ExitStatus run_catalog(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  return invocation.answer(CatalogRequest{invocation.library(), arguments.texts("catalog"), arguments.texts("NAME")});
}

}  // namespace

Command catalog_command() {
  return {.name = "catalog",
          .summary = "The GPUs, models, switches and prices that scenarios can name, with their sources.",
          .operands = {{"NAME", "A kind of part, a part's id, or both. With none, every id is listed.", Times::any}},
          .options = {{"catalog", "FILE", "Add a file of your own parts.", Times::any}},
          .examples = {"flopcast catalog", "flopcast catalog gpus", "flopcast catalog h100-sxm --format csv"},
          .run = run_catalog};
}

}  // namespace flopcast::core
