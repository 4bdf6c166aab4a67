#include "engine/present/deploy_answer.hpp"

#include <fmt/core.h>

#include "engine/present/report/framework_flags.hpp"
#include "engine/present/report/racks_page.hpp"
#include "engine/present/report/report_answer.hpp"
#include "models/base/format.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

Value order_line_data(const BillLine& line) {
  const bool priced = line.category != BillCategory::facility;
  return Value::object({{"item", line.item},
                        {"category", name_of(line.category)},
                        {"quantity", line.quantity},
                        {"unit_price_usd", priced ? Value(line.unit_price / units::usd) : Value()},
                        {"price_kind", priced ? Value(name_of(line.price_source.kind)) : Value()}});
}

Value step_data(const AcceptanceStep& step) {
  Value data = Value::object({{"test", step.title}, {"how", step.how}, {"commands", Value::list_of(step.commands)}});
  if (!step.mark) return data;
  data.set("expected", step.mark->expected);
  data.set(step.mark->at_most ? "at_most" : "at_least", step.mark->limit);
  data.set("unit", step.mark->unit);
  return data;
}

Page order_page(const Installation& installation, const std::vector<DeployFile>& files) {
  const Pool& pool = installation.ordered->pool;
  const int spares = installation.ordered->floor.nodes() - pool.nodes();
  int cables = 0;
  for (const CableOrder& order : installation.hardware.fabric.cables) cables += order.cables();
  Page page{
      "Order",
      {Paragraph{
          fmt::format("{} {} in {} node{}{}, with {} rack{} and {} cables. At the catalog's prices, which are "
                      "estimates, that is {} before racks and installation.",
                      with_commas(pool.gpus), pool.gpu.name, with_commas(pool.nodes()), pool.nodes() == 1 ? "" : "s",
                      spares > 0 ? fmt::format(" and {} spare", with_commas(spares)) : "",
                      with_commas(installation.hardware.floor.racks), installation.hardware.floor.racks == 1 ? "" : "s",
                      with_commas(cables), readable(total(installation.order, &BillLine::unit_price))),
          true}}};
  if (!installation.findings.empty()) page.blocks.emplace_back(installation.findings);
  Table written{"Files", {{"File", false}, {"Holds", false}}};
  for (const DeployFile& file : files) written.rows.push_back({file.name, file.purpose});
  Table bill{"Bill of materials", {{"Item", false}, {"Count"}, {"Each"}, {"Total"}}};
  for (const BillLine& line : installation.order) {
    const bool priced = line.category != BillCategory::facility;
    bill.rows.push_back({line.item, with_commas(line.quantity), priced ? readable(line.unit_price) : "-",
                         priced ? readable(line.cost()) : "-"});
  }
  page.blocks.emplace_back(std::move(written));
  page.blocks.emplace_back(std::move(bill));
  return page;
}

Page acceptance_page(const Installation& installation) {
  Table tests{"Tests, in order", {{"Test", false}, {"Passes with", false}}};
  for (const AcceptanceStep& step : installation.acceptance.steps)
    tests.rows.push_back({step.title, step.mark ? pass_mark_text(*step.mark) : "No cable astray."});
  Page page{"Acceptance", {std::move(tests)}};
  Table settings{"NCCL as it was simulated", {{"Setting", false}, {"Value", false}, {"Why", false}}};
  for (const auto& [name, value, reason] : installation.nccl)
    settings.rows.push_back({name, value.empty() ? "yours" : value, reason});
  if (!settings.rows.empty()) page.blocks.emplace_back(std::move(settings));
  return page;
}

}  // namespace

std::string pass_mark_text(const PassMark& mark) {
  return fmt::format("At {} {} {}, where {} is expected.", mark.at_most ? "most" : "least", rounded(mark.limit),
                     mark.unit, rounded(mark.expected));
}

std::string reference_job_text(const Installation& installation) {
  const Scenario& scenario = installation.reference->scenario;
  const TrainingResult& training = installation.acceptance.training.value();
  const std::optional<FrameworkFlags> flags =
      framework_flags({scenario.cluster, *scenario.model, scenario.training, training.layout}, training.lean());
  return flags ? flags_text(*flags) : "The layout: " + summary(training.layout);
}

Answer deploy_answer(const Resolved& resolved, const Installation& installation, const std::vector<DeployFile>& files) {
  Answer answer = blank_answer(resolved);
  answer.data.set("pool", installation.ordered->pool.name);
  answer.data.set("files", Value::list_of(files, [](const DeployFile& file) { return file.name; }));
  answer.data.set("estimate_usd", total(installation.order, &BillLine::unit_price) / units::usd);
  answer.data.set(answer.rows_key = "bom", Value::list_of(installation.order, order_line_data));
  answer.pages.push_back(order_page(installation, files));
  add_floor(resolved.scenario.cluster.facility, installation.hardware, &installation.floor, answer);
  answer.pages.push_back(acceptance_page(installation));
  answer.data.set("nccl", Value::list_of(installation.nccl, [](const NcclAssumption& setting) {
                    return Value::object({{"name", setting.name},
                                          {"value", setting.value.empty() ? Value() : Value(setting.value)},
                                          {"reason", setting.reason}});
                  }));
  answer.data.set("acceptance_tests", Value::list_of(installation.acceptance.steps, step_data));
  record_findings(installation.findings, answer);
  return answer;
}

}  // namespace flopcast::core
