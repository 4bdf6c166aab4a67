#include <fmt/core.h>

#include "cli/design_options.hpp"
#include "engine/io/files/row_journal.hpp"
#include "engine/io/files/text_file.hpp"
#include "engine/io/scenario/scenario_paths.hpp"
#include "engine/io/writers/csv_writer.hpp"
#include "engine/present/designs/sweep_answer.hpp"
#include "engine/present/report/report_answer.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

Shard shard_of(const Arguments& arguments) {
  const std::string text = arguments.text("shard").value_or("1/1");
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.size() != 2)
    throw InputError("--shard", fmt::format("\"{}\" is not I/N. Write it as in 3/8.", clipped(text)));
  Arguments numbers;
  numbers.add("shard", std::string(parts[1]));
  const int count = *numbers.integer("shard", 1, most_swept);
  numbers.add("shard", std::string(parts[0]));
  return {*numbers.integer("shard", 0, count), count};
}

// All that the rows depend on.
Value work_of(Invocation& invocation, const Sweep& sweep) {
  Value work = blank_answer(sweep.sample()).data;
  const Document document = invocation.document();
  work.set("scenario", document.merged());
  work.set("files", Value::list_of(files_named(document), file_stamp));
  work.set("files_varied", Value::list_of(files_varied(sweep.grid()), file_stamp));
  for (const char* option : {"vary", "shard", "column"})
    work.set(option, Value::list_of(invocation.arguments.texts(option)));
  return work;
}

void write_csv_line(Invocation& invocation, const Value& row) {
  invocation.write(csv_line(Value::list_of(row.members(), [](const Member& cell) { return cell.value; }).items()));
}

// By the name's ending, and otherwise as --format says.
void save_output(Invocation& invocation, const Answer& answer) {
  const std::string name = normalized(*invocation.arguments.text("output"));
  const Format other = invocation.format == Format::text && !name.ends_with(".txt") ? Format::csv : invocation.format;
  if (name.ends_with(".xlsx")) return save_workbook(invocation, answer, "output");
  invocation.save("output", written(answer, name.ends_with(".json")  ? Format::json
                                            : name.ends_with(".csv") ? Format::csv
                                                                     : other));
}

ExitStatus to_file(Invocation& invocation, const Sweep& sweep, const SweepRows& layout) {
  const std::string partial = *invocation.arguments.text("output") + ".partial";
  RowJournal journal(partial, work_of(invocation, sweep));
  Value rows = Value::list(journal.rows_found());
  const int done = count_of(rows.items());
  if (done > 0) invocation.tell(fmt::format("Resuming after {} of {} rows.", done, sweep.size()));
  try {
    sweep.run(done, layout.options(), invocation.context(), [&](const SweptDesign& swept) {
      rows.push(layout.row(swept));
      journal.append(rows.items().back());
    });
  } catch (const Cancelled&) {
    invocation.tell(fmt::format("Interrupted with {} of {} rows in {}. The same command resumes.", rows.items().size(),
                                sweep.size(), partial));
    return ExitStatus::failed;
  }
  const Answer answer = layout.present(std::move(rows));
  save_output(invocation, answer);
  save_workbook(invocation, answer);
  journal.remove();
  return ExitStatus::done;
}

ExitStatus to_standard_output(Invocation& invocation, const Sweep& sweep, const SweepRows& layout) {
  const bool streams = invocation.format == Format::csv;
  if (streams) invocation.write(csv_line(Value::list_of(layout.keys()).items()));
  Value rows = Value::list();
  try {
    sweep.run(0, layout.options(), invocation.context(), [&](const SweptDesign& swept) {
      rows.push(layout.row(swept));
      if (streams) write_csv_line(invocation, rows.items().back());
    });
  } catch (const Cancelled&) {
    if (!streams) invocation.print(layout.present(std::move(rows)));
    throw;
  }
  const Answer answer = layout.present(std::move(rows));
  save_workbook(invocation, answer);
  return streams ? ExitStatus::done : invocation.print(answer);
}

ExitStatus run_sweep(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const Sweep sweep(invocation.document(), grid_of(invocation, most_swept), shard_of(arguments), invocation.library());
  const SweepRows layout(sweep, arguments.items("column"), invocation.context());
  return arguments.has("output") ? to_file(invocation, sweep, layout) : to_standard_output(invocation, sweep, layout);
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
