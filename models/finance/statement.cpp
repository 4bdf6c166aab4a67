#include "models/finance/statement.hpp"

namespace flopcast::core {

std::string_view title_of(CostGroup group) {
  return names("Equipment", "Colocation or facility", "Energy", "Support, spares, software", "Staff",
               "Rent and its support", "Cloud storage, egress", "Resale", "Tax")[index_of(group)];
}

Statement add_statement(Ledger& book, const CommonLines& common, Sourcing sourcing, std::span<const GroupFlow> flows,
                        const std::optional<Formula>& available, const std::optional<Formula>& present_cost) {
  book.begin_section(title_of(sourcing));
  std::optional<LineId> priced;
  if (available) priced = book.once("", "It has a price", when(*available, 1, 0), Measure::count);
  const auto result = [&](std::string_view name, std::string_view label, const Formula& formula, Measure measure) {
    return book.once(cell_name_of(sourcing, name), label, priced ? when(*priced, formula, none()) : formula, measure);
  };
  Statement statement;
  std::vector<LineId> rows;
  for (const auto& [group, flow] : flows) {
    rows.push_back(book.monthly(title_of(group), flow));
    statement.flows[index_of(group)] = rows.back();
    statement.totals[index_of(group)] =
        result(std::string(name_of(group)) + "_usd", title_of(group), row_total(rows.back()), Measure::usd);
  }
  statement.net =
      book.monthly("Net cost", priced ? when(*priced, sum_of(rows), 0) : sum_of(rows), Measure::usd, Role::total);
  statement.cumulative = book.monthly("Cumulative cost", running_total(statement.net));

  statement.total = result("total_usd", "Total cost", row_total(statement.net), Measure::usd);
  const Formula discounted = sum_product(statement.net, common.time.discount);
  statement.present_cost = result("present_cost_usd", "Present cost", present_cost.value_or(discounted), Measure::usd);
  const auto per = [](const Formula& cost, LineId units) { return when(0 < units, cost / units, none()); };
  const LineId hours = common.work.allocated_gpu_hours;
  // Not usd_per_gpu_hour, which is the name of a rental's price.
  statement.per_gpu_hour = result("cost_usd_per_gpu_hour", "Total cost of an allocated GPU-hour",
                                  per(statement.total, hours), Measure::price);
  statement.levelized_per_gpu_hour = result("levelized_usd_per_gpu_hour", "Present cost of a discounted GPU-hour",
                                            per(statement.present_cost, common.work.present_gpu_hours), Measure::price);
  statement.pretax_per_gpu_hour =
      result("pretax_usd_per_gpu_hour", "The same, before tax",
             per(statement.present_cost / (1 - common.work.effective_tax_rate), common.work.present_gpu_hours),
             Measure::price);
  if (const auto& run = common.in.fixed.run) {
    const Formula cost = statement.total * run->gpu_hours;
    statement.run = result("run_usd", "The training run", per(cost, hours), Measure::usd);
    statement.per_billion_tokens =
        result("usd_per_billion_tokens", "A billion tokens", per(cost / run->tokens * 1e9, hours), Measure::price);
  }
  return statement;
}

}  // namespace flopcast::core
