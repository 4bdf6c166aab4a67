#include <fmt/core.h>

#include "engine/commands/handlers.hpp"
#include "engine/io/files/row_journal.hpp"
#include "engine/io/files/text_file.hpp"
#include "engine/io/scenario/scenario_paths.hpp"
#include "engine/present/designs/sweep_answer.hpp"
#include "engine/present/report/report_answer.hpp"
#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

// All that the rows depend on.
Value work_of(const SweepRequest& request, const Sweep& sweep) {
  Value work = blank_answer(sweep.sample()).data;
  work.set("scenario", request.document.merged());
  work.set("files", Value::list_of(files_named(request.document), file_stamp));
  work.set("files_varied", Value::list_of(files_varied(request.variations), file_stamp));
  work.set("vary", Value::list_of(request.variations, [](const Variation& variation) {
             return Value::list({variation.key, Value::list(variation.values)});
           }));
  work.set("shard", Value::list({request.shard.index, request.shard.count}));
  work.set("column", Value::list_of(request.columns));
  return work;
}

void check_shard(const Shard& shard) {
  if (shard.count >= 1 && shard.count <= most_swept && shard.index >= 0 && shard.index <= shard.count) return;
  throw InputError("--shard",
                   fmt::format("there is no shard {} of {}. Give I/N, with N from 1 to {} and I from 0 to N.",
                               shard.index, shard.count, most_swept));
}

}  // namespace

std::vector<std::string> files_varied(const std::vector<Variation>& variations) {
  std::vector<std::string> files;
  for (const auto& [key, values] : variations) {
    for (const Value& value : values) {
      for (const std::string& file : files_named(key, value)) files.push_back(file);
    }
  }
  return files;
}

Outcome handle(const SweepRequest& request, Context& context) {
  check_shard(request.shard);
  const auto sweep = std::make_shared<const Sweep>(request.document, Grid(request.variations, request.most_rows),
                                                   request.shard, *request.library);
  const SweepRows layout(*sweep, request.columns, context);
  std::optional<RowJournal> journal;
  if (!request.journal.empty()) journal.emplace(request.journal, work_of(request, *sweep));
  Value rows = journal ? Value::list(journal->rows_found()) : Value::list();
  const int done = count_of(rows.items());
  if (done > 0 && request.notify) request.notify(fmt::format("Resuming after {} of {} rows.", done, sweep->size()));
  if (request.on_keys) request.on_keys(layout.keys());

  Outcome outcome{.scenario = {sweep, &sweep->sample()}};
  try {
    sweep->run(done, layout.options(), context, [&](const SweptDesign& swept) {
      rows.push(layout.row(swept));
      if (journal) journal->append(rows.items().back());
      if (request.on_row) request.on_row(rows.items().back());
    });
  } catch (const Cancelled&) {
    outcome.interrupted = true;
    if (journal && request.notify) {
      request.notify(fmt::format("Interrupted with {} of {} rows in {}. The same command resumes.", rows.items().size(),
                                 sweep->size(), request.journal));
    }
  }
  outcome.answer = layout.present(std::move(rows));
  if (outcome.interrupted) return outcome;
  if (request.save) request.save(outcome);
  if (journal) journal->remove();
  return outcome;
}

}  // namespace flopcast::core
