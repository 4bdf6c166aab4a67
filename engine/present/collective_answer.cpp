#include "engine/present/collective_answer.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/present/report/report_answer.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

Value rate_data(Bandwidth rate) { return rate > Bandwidth{} ? Value(rate / units::gb_s) : Value(); }

Table rows_table(const CollectiveResult& result) {
  Table table{"",
              {{"Size"}, {"Time (us)"}, {"algbw (GB/s)"}, {"busbw (GB/s)"}, {"Algorithm", false}, {"Protocol", false}}};
  for (const CollectiveRow& row : result.rows) {
    table.rows.push_back({readable(row.size), with_commas(row.time / units::microsecond, 1),
                          with_commas(row.algorithm_bandwidth / units::gb_s, 2),
                          with_commas(row.bus_bandwidth / units::gb_s, 2), std::string(name_of(row.algorithm)),
                          std::string(name_of(row.protocol))});
  }
  return table;
}

void add_links(const CollectiveResult& result, Answer& answer) {
  Table table{"Busiest links at the largest size", {{"Link", false}, {"Utilization"}, {"Others as busy"}}};
  for (const BusyLink& link : result.busiest)
    table.rows.push_back({link.name, percent(link.utilization, 0), with_commas(link.others_as_busy)});
  if (!table.rows.empty()) answer.pages.back().blocks.emplace_back(std::move(table));
  answer.data.set(
      "busiest_links", Value::list_of(result.busiest, [](const BusyLink& link) {
        return Value::object(
            {{"link", link.name}, {"utilization", link.utilization}, {"others_as_busy", link.others_as_busy}});
      }));
}

void add_spread(const std::vector<Bandwidth>& rates, Answer& answer) {
  const Bandwidth median = rates[rates.size() / 2];
  if (readable(rates.front()) != readable(rates.back())) {
    answer.pages.back().blocks.emplace_back(
        Paragraph{fmt::format("Hashing and placement are drawn from the seed. Over {} seeds, bus bandwidth at the "
                              "largest size runs from {} to {}, with a median of {}.",
                              rates.size(), readable(rates.front()), readable(rates.back()), readable(median))});
  }
  answer.data.set("busbw_over_seeds_gb_s", Value::object({{"seeds", rates.size()},
                                                          {"min", rate_data(rates.front())},
                                                          {"median", rate_data(median)},
                                                          {"max", rate_data(rates.back())}}));
}

}  // namespace

Chart bus_bandwidth_chart(std::string title) {
  return {std::move(title),
          ChartKind::line,
          {"Message size", NumberStyle::bytes, true},
          {"Bus bandwidth", NumberStyle::gb_s}};
}

Series bus_bandwidth_series(std::string name, const CollectiveResult& result) {
  Series series{std::move(name)};
  for (const CollectiveRow& row : result.rows)
    series.points.push_back({row.size / units::byte, row.bus_bandwidth / units::gb_s});
  return series;
}

Answer collective_answer(const Resolved& resolved, const CollectiveResult& result) {
  Answer answer = blank_answer(resolved);
  answer.data.set("op", name_of(result.collective));
  answer.data.set("ranks", result.ranks);
  answer.data.set(answer.rows_key = "rows", Value::list_of(result.rows, [](const CollectiveRow& row) {
                    return Value::object({{"bytes", row.size / units::byte},
                                          {"time_us", row.time / units::microsecond},
                                          {"algbw_gb_s", rate_data(row.algorithm_bandwidth)},
                                          {"busbw_gb_s", rate_data(row.bus_bandwidth)},
                                          {"algorithm", name_of(row.algorithm)},
                                          {"protocol", name_of(row.protocol)}});
                  }));
  record_findings(result.findings, answer);
  if (result.rows.empty()) {
    answer.pages.push_back({"Overview", {result.findings}});
    return answer;
  }
  const CollectiveRow largest = std::ranges::max(result.rows, {}, &CollectiveRow::size);
  const std::string verdict =
      result.ranks == 1 ? "A group of one costs nothing."
                        : fmt::format("{} of {} over {} GPUs takes {}: a bus bandwidth of {}.",
                                      name_of(result.collective), readable(largest.size), with_commas(result.ranks),
                                      readable(largest.time), readable(largest.bus_bandwidth));
  answer.pages.push_back({"Overview", {Paragraph{verdict, true}, rows_table(result)}});
  add_links(result, answer);
  if (!result.over_seeds.empty()) add_spread(result.over_seeds, answer);
  return answer;
}

}  // namespace flopcast::core
