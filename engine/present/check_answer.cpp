#include "engine/present/check_answer.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/present/collective_answer.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/study/check/check_findings.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

constexpr double notable_allowance = 0.95 * least_healthy_share;

std::string title_of(const CheckedTest& test) {
  return fmt::format("{} in {} node{}", test_name(test), with_commas(test.nodes), test.nodes == 1 ? "" : "s");
}

void add_test(const CheckedTest& test, Page& page, Value& rows) {
  Table table{title_of(test),
              {{"Size"},
               {"Measured (us)"},
               {"Predicted (us)"},
               {"Measured busbw (GB/s)"},
               {"Predicted busbw (GB/s)"},
               {"Share"}}};
  Chart chart = bus_bandwidth_chart(title_of(test));
  chart.series = {{"Measured"}, {"Predicted"}};
  for (const CheckedPoint& point : test.points) {
    table.rows.push_back(
        {readable(point.size), with_commas(point.measured / units::microsecond, 1),
         with_commas(point.predicted / units::microsecond, 1), with_commas(point.measured_bus / units::gb_s, 2),
         with_commas(point.predicted_bus / units::gb_s, 2), percent(point.predicted / point.measured, 0)});
    chart.series[0].points.push_back({point.size / units::byte, point.measured_bus / units::gb_s});
    chart.series[1].points.push_back({point.size / units::byte, point.predicted_bus / units::gb_s});
    rows.push(Value::object({{"op", name_of(test.collective)},
                             {"ranks", test.ranks},
                             {"bytes", point.size / units::byte},
                             {"measured_time_us", point.measured / units::microsecond},
                             {"predicted_time_us", point.predicted / units::microsecond},
                             {"measured_busbw_gb_s", point.measured_bus / units::gb_s},
                             {"predicted_busbw_gb_s", point.predicted_bus / units::gb_s}}));
  }
  page.blocks.insert(page.blocks.end(), {chart, table});
}

std::string check_verdict(const CheckResult& result, bool passed) {
  if (result.tests.empty()) return "The cluster fails.";
  const CheckedTest& worst = *std::ranges::min_element(result.tests, {}, &CheckedTest::share);
  const bool slow = std::ranges::any_of(result.tests, [](const CheckedTest& test) { return !test.causes.empty(); });
  const char* outcome = !passed ? (slow ? "fails" : "fails, though not on speed")
                        : worst.large && worst.share < least_healthy_share ? "passes, within the model's error"
                                                                           : "passes";
  return fmt::format("The cluster {}. {} {} reaches {} of the predicted rate.", outcome,
                     result.tests.size() > 1 ? "At worst," : "The", title_of(worst), percent(worst.share, 0));
}

Value cause_data(const Cause& cause) {
  return Value::object(
      {{"code", name_of(cause.kind)}, {"cause", cause.text}, {"command", cause.command}, {"stated", cause.stated}});
}

void add_tests(const CheckResult& result, Answer& answer) {
  Page page{"Overview", {Paragraph{check_verdict(result, answer.workable), true}}};
  if (!result.findings.empty()) page.blocks.emplace_back(result.findings);
  Value rows = Value::list();
  for (const CheckedTest& test : result.tests) add_test(test, page, rows);
  answer.pages.push_back(std::move(page));
  answer.data.set("passed", answer.workable);
  answer.data.set("tests", Value::list_of(result.tests, [](const CheckedTest& test) {
                    return Value::object({{"op", name_of(test.collective)},
                                          {"ranks", test.ranks},
                                          {"nodes", test.nodes},
                                          {"groups", test.groups},
                                          {"share_of_predicted", test.share},
                                          {"least_share", test.allowance.least_share},
                                          {"causes", Value::list_of(test.causes, cause_data)}});
                  }));
  answer.data.set(answer.rows_key = "rows", std::move(rows));
}

void add_acceptance_tests(const CheckResult& result, Answer& answer) {
  Table table{"Bus bandwidth at 8 GiB", {{"Tests", false}, {"Command", false}, {"Expect"}, {"Fail below"}}};
  for (const AcceptanceTest& test : result.to_run)
    table.rows.push_back({test.purpose, test.command, readable(test.expected), readable(test.least())});
  answer.pages.push_back(
      {"Overview",
       {Paragraph{result.to_run.empty() ? "One GPU has no collectives to test."
                                        : "Run these with NCCL_DEBUG=INFO, and give each log to check.",
                  true}}});
  if (!result.to_run.empty()) answer.pages.back().blocks.emplace_back(std::move(table));
  for (const AcceptanceTest& test : result.to_run) {
    if (test.allowance.least_share >= notable_allowance) continue;
    answer.pages.back().blocks.emplace_back(
        Paragraph{fmt::format("{}: the model is less sure here, so the limit is {} of the prediction. {}", test.purpose,
                              percent(test.allowance.least_share, 0), test.allowance.reason)});
  }
  answer.data.set(answer.rows_key = "acceptance_tests", Value::list_of(result.to_run, [](const AcceptanceTest& test) {
                    return Value::object({{"purpose", test.purpose},
                                          {"command", test.command},
                                          {"ranks", test.ranks},
                                          {"expected_busbw_gb_s", test.expected / units::gb_s},
                                          {"least_busbw_gb_s", test.least() / units::gb_s}});
                  }));
}

}  // namespace

Answer check_answer(const Resolved& resolved, const CheckResult& result) {
  Answer answer = blank_answer(resolved);
  record_findings(result.findings, answer);
  if (result.has_log) {
    add_tests(result, answer);
  } else {
    add_acceptance_tests(result, answer);
  }
  return answer;
}

}  // namespace flopcast::core
