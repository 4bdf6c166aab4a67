#include <fmt/core.h>

#include "cli/design_options.hpp"
#include "engine/io/writers/csv_writer.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

Shard shard_of(const Arguments& arguments) {
  const std::string text = arguments.text("shard").value_or("1/1");
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.size() != 2)
    throw InputError("--shard", fmt::format("\"{}\" is not I/N. Write it as in 3/8.", clipped(text)));
  const int count = integer_in("shard", std::string(parts[1]), 1, most_swept);
  return {integer_in("shard", std::string(parts[0]), 0, count), count};
}

// By the name's ending, and otherwise as --format says.
void save_output(Invocation& invocation, const Outcome& outcome) {
  const std::string name = normalized(*invocation.arguments.text("output"));
  const Format other = invocation.format == Format::text && !name.ends_with(".txt") ? Format::csv : invocation.format;
  if (name.ends_with(".xlsx")) return invocation.save_workbook(outcome, "output");
  invocation.save("output", written(outcome.answer, name.ends_with(".json")  ? Format::json
                                                    : name.ends_with(".csv") ? Format::csv
                                                                             : other));
}

void stream_csv(SweepRequest& request, Invocation& invocation) {
  request.on_keys = [&invocation](const std::vector<std::string>& keys) {
    invocation.write(csv_line(Value::list_of(keys).items()));
  };
  request.on_row = [&invocation](const Value& row) {
    invocation.write(csv_line(Value::list_of(row.members(), [](const Member& cell) { return cell.value; }).items()));
  };
}

ExitStatus run_sweep(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const std::optional<std::string> output = arguments.text("output");
  const bool streams = !output && invocation.format == Format::csv;
  SweepRequest request{.library = invocation.library(),
                       .document = invocation.document(),
                       .variations = variations_of(invocation),
                       .shard = shard_of(arguments),
                       .columns = arguments.items("column"),
                       .journal = output ? *output + ".partial" : "",
                       .notify = invocation.notify()};
  request.save = [&](const Outcome& complete) {
    if (output) save_output(invocation, complete);
    invocation.save_workbook(complete);
  };
  if (streams) stream_csv(request, invocation);

  const Outcome outcome = invocation.run(std::move(request));
  if (output) return outcome.interrupted ? ExitStatus::failed : ExitStatus::done;
  if (!streams) invocation.print(outcome.answer);
  if (outcome.interrupted) throw Cancelled();
  return ExitStatus::done;
}

}  // namespace

Command sweep_command() {
  return {
      .name = "sweep",
      .summary = "A grid over scenario keys, one row a design.",
      .details =
          "A design that cannot work is a row that says why. CSV rows are written as they finish, in the "
          "same order at any thread count.",
      .scenarios = Times::once,
      .options = {vary_option(Times::at_least_once),
                  {"column", "KEY", "Add a figure from simulate's JSON, such as step.breakdown_s.bubble.", Times::any},
                  output_option("output", "FILE",
                                "Write to a .csv, .json or .xlsx file. If stopped, the same command resumes."),
                  {"shard", "I/N", "Only rows I, I+N, I+2N and so on. I runs from 1 to N, or from 0 to N-1."},
                  workbook_option()},
      .examples = {"flopcast sweep cluster.json --vary cluster.gpus=256,512,1024 --vary cluster.gpu=h100-sxm,b200",
                   "flopcast sweep cluster.json --vary training.seq_len=4096,8192 --output rows.csv"},
      .run = run_sweep};
}

}  // namespace flopcast::core
