#include "engine/io/workbook/workbook.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <system_error>

#include <map>
#include "engine/io/json/json.hpp"
#include "engine/study/cost/cost_detail.hpp"
#include "engine/study/report.hpp"
#include "models/base/format.hpp"
#include "models/ledger/day_number.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

constexpr std::string_view plain =
    R"({"name": "=1+1", "cluster": {"gpu": "h100-sxm", "gpus": 64}, "model": "llama3-8b"})";
constexpr std::string_view unpriced = R"({"cluster": {"gpu": "gaudi3", "gpus": 16}})";

constexpr std::string_view served = R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "model": "llama3-8b",
  "serving": {"layout": {"tp": 1, "pp": 1}, "requests_per_s": 200, "max_tpot_ms": 30, "prefix_hit_rate": 0.4},
  "demand": {"daily_swing": 0.5}})";

constexpr std::string_view pooled =
    R"({"cluster": {"name": "=old", "gpu": "a100-sxm-80gb", "gpus": 16, "age_months": 30, "end_month": 18},
  "pools": [{"gpu": "h100-sxm", "gpus": 16, "age_months": 7, "market_value_usd": 400000}, {"gpu": "b200", "gpus": 16, "start_month": 14}],
  "demand": {"burst_after_hours": 2, "jobs": [{"gpus": 8, "arrivals_per_day": 20, "duration_hours": 6, "growth_per_year": 0.4}]}})";

const std::map<std::string, std::string> keys_of_cells = {{"utilization", "demand.utilization"},
                                                          {"pue", "cluster.facility.pue"},
                                                          {"exchange_rate", "finance.exchange_rates.EUR"},
                                                          {"quote_exchange_rate", "finance.exchange_rates.GBP"},
                                                          {"payment_2_month", "finance.payments.1.month"}};

struct Design {
  Resolved resolved;
  Report report;

  // `changes` are named cells, which stand for the scenario's keys.
  explicit Design(std::string_view json, const Value& changes = Value::object()) {
    Document document = resolved_of(json).document;
    for (const auto& [name, value] : changes.members()) {
      const auto other = keys_of_cells.find(name);
      document.set(other != keys_of_cells.end() ? other->second : "finance." + name,
                   name == "start_date" ? Value(date_text(value.number())) : value);
    }
    resolved = resolve(document, test_library());
    Context context;
    report = simulate(resolved, {}, context);
  }
  const Ledger& book() const { return report.cost.detail->model.ledger; }
};

// Runs every case through one start of LibreOffice. Debian's openpyxl is for the system's Python.
Value recalculated(const ScratchFolder& folder, const Value& cases) {
  const std::string command = "/usr/bin/python3 '" FLOPCAST_SOURCE_DIR "/tests/io/recalculate.py' '" +
                              folder.write("cases.json", json_text(cases)) + "' '" + folder.path("results.json") + "'";
  INFO("This test needs libreoffice-calc and python3-openpyxl.");
  REQUIRE(std::system(command.c_str()) == 0);
  return read_json(folder.path("results.json"));
}

void check_results(const Value& result, const Ledger& expected, const std::string& suffix = "") {
  CHECK(result.find("errors")->brief() == "[]");
  CHECK(result.find("wrong")->brief() == "[]");
  const Value& names = *result.find("names");
  CHECK(names.find("all_checks" + suffix)->text() == "OK");
  for (LineId id{0}; id.index < std::ssize(expected.lines()); ++id.index) {
    const Line& line = expected.line(id);
    if (line.key.empty() || line.period != Period::once || !line.formula) continue;
    // A changed cell keeps its source, while a changed scenario makes the figure the user's.
    if (line.key.starts_with("estimated_")) continue;
    INFO(line.key);
    const Value* cell = names.find(line.key + suffix);
    REQUIRE(cell != nullptr);
    if (const std::optional<double> figure = expected.figure(id); !figure) {
      CHECK(cell->text() == "none");
    } else if (line.choices.empty()) {
      CHECK(cell->is(Value::Type::number));
      CHECK(cell->number() == Approx(*figure).epsilon(1e-6).margin(1e-4));
    } else {
      CHECK(cell->text() == line.choices[static_cast<std::size_t>(*figure)]);
    }
  }
}

bool has_text(const Value& result, const char* text) {
  return std::ranges::count(result.find("texts")->items(), Value(text)) == 1;
}

std::string bytes_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

TEST_CASE("LibreOffice recalculates the workbooks to the program's figures", "[workbook]") {
  const ScratchFolder folder;
  const std::string quote =
      folder.write("quote.csv", "item,quantity,unit price\n@GPU server,4,270000\nDiscount,1,-9000\nFreight,1,4000\n");
  const std::string queued = R"({"cluster": {"gpu": "h100-sxm", "gpus": 32}, "finance": {"quote": ")" + quote + R"("},
    "demand": {"jobs": [{"gpus": 8, "arrivals_per_day": 8, "duration_hours": 6, "growth_per_year": 0.2}]}})";
  const std::string pounds = folder.write("pounds.csv",
                                          "item,quantity,unit price\nGPU server,4,£200000\n4-year "
                                          "support,4,£9000\nLicence for 2 years,32,£3000\nSundries,1,£700\n");
  const std::string european = R"({"cluster": {"gpu": "h100-sxm", "gpus": 32},
    "demand": {"services": [{"peak_gpus": 16, "daily_swing": 0.4, "growth_per_year": 0.2}]},
    "finance": {"currency": "EUR", "exchange_rates": {"EUR": 1.17, "GBP": 1.3}, "start_date": "2027-01-01", "delivery_months": 3,
      "payments": [{"month": 0, "share": 0.3}, {"month": 3, "share": 0.7}], "quote": ")" +
                               pounds + "\"}}";
  const std::vector<std::pair<std::string_view, std::string_view>> changes = {
      {plain, "{}"},
      {plain, R"({"utilization": 0.35, "years": 7, "discount_rate": 0.06, "tax_rate": 0.25, "tax_depreciation": "macrs",
        "electricity_usd_per_kwh": 0.21, "on_demand_usd_per_gpu_hour": 2.9, "reserved_usd_per_gpu_hour": 1.7,
        "rent_trend_per_year": -0.15, "reserved_prepaid_share": 0.4, "reserved_term_years": 2, "delivery_months": 2.5,
        "bring_up_months": 1, "escalation_per_year": 0.04, "lease_term_months": 48, "first_fiscal_month": 7})"},
      {queued, R"({"cash_flow_timing": "year-end", "tax_rate": 0.21, "tax_depreciation": "immediate",
        "hosting": "own-facility", "resale_share": 0.6, "staff": 0.1, "sales_tax_rate": 0.08, "lease_rate": 0,
        "lease_term_months": 36, "hybrid_competes": true, "on_demand_usd_per_gpu_hour": 5})"},
      {served, R"({"api_input_usd_per_million_tokens": 0.2, "api_cached_usd_per_million_tokens": 0.05, "tax_rate": 0.2,
        "api_output_usd_per_million_tokens": 0.6, "api_trend_per_year": -0.2, "on_demand_usd_per_gpu_hour": 9, "years": 4})"},
      {pooled, "{}"},
      {pooled, R"({"tax_rate": 0.25, "tax_depreciation": "macrs", "delivery_months": 2, "reserved_prepaid_share": 0.5,
        "rent_trend_per_year": -0.1, "generation_life_years": 5, "first_fiscal_month": 4, "contracted_kw": 90})"},
      {pooled,
       R"({"tax_rate": 0.21, "hosting": "own-facility", "value_loss_per_year": 0.3, "staff": 1, "lease_term_months": 12})"},
      {unpriced, R"({"on_demand_usd_per_gpu_hour": 9, "discount_rate": 0, "years": 1.5, "power_metered": false})"},
      {european, "{}"},
      {european,
       R"({"exchange_rate": 1.05, "quote_exchange_rate": 1.4, "start_date": 46600, "fiscal_year_start_month": 4, "pue": 1.25,
        "payment_2_month": 7, "bridge_usd_per_gpu_hour": 3, "tax_rate": 0.25, "tax_depreciation": "macrs", "case": "low",
        "reserved_prepaid_share": 0.3, "software_usd_per_gpu_year": 900})"},
      {plain, R"({"case": "high", "delivery_months": 2})"}};

  Value cases = Value::list();
  const auto add_case = [&](std::string_view change) {
    const std::string path = folder.path(std::to_string(cases.items().size()) + ".xlsx");
    cases.push(Value::object({{"workbook", path}, {"changes", parse_json(change, "")}}));
    return path;
  };
  for (const auto& [resolved, change] : changes) {
    const Design design(resolved);
    write_workbook(add_case(change), WorkbookDesign{design.resolved.scenario.name, &design.resolved, &design.report});
  }
  const Design first(plain), second(unpriced);
  const WorkbookDesign one{"H100", &first.resolved, &first.report};
  const std::vector<WorkbookDesign> designs = {one, {"Gaudi", &second.resolved, &second.report}};
  write_workbook(add_case(R"({"years": 4, "tax_rate": 0.3})"), designs);
  for (const char* wrong : {R"({"reserved_usd_per_gpu_hour": "$2.10/hr"})", R"({"resale_share": 30})"})
    write_workbook(add_case(wrong), one);
  write_workbook(
      add_case("{}"),
      Answer{"Sweep", {}, parse_json(R"({"rows": [{"name": "+A", "cost": {"capex_usd": 5}}]})", ""), "rows"});

  const Design larger(R"({"cluster": {"gpu": "h100-sxm", "gpus": 128}})");
  write_workbook(add_case(R"({"gpu_price_usd": 20000})"),
                 std::vector<WorkbookDesign>{one, {"Larger", &larger.resolved, &larger.report}});
  const std::vector<Value> results = recalculated(folder, cases).items();
  const auto changes_of = [&](std::size_t index) { return *cases.items()[index].find("changes"); };
  for (std::size_t i = 0; i < changes.size(); ++i) {
    INFO(changes[i].second);
    check_results(results[i], Design(changes[i].first, changes_of(i)).book());
  }
  const std::size_t compared = changes.size();
  check_results(results[compared], Design(plain, changes_of(compared)).book());
  check_results(results[compared], Design(unpriced, changes_of(compared)).book(), "_design_2");

  CHECK(results[0].at_path("names.chance_buying_wins")->number() ==
        Approx(first.report.cost.detail->risk->chance_buying_wins));
  CHECK(results[1].at_path("names.chance_buying_wins")->text() == "stale");
  for (const std::size_t wrong : {compared + 1, compared + 2})
    CHECK(results[wrong].at_path("names.all_checks")->text() == "FAILS");
  CHECK(results[1].at_path("names.tornado_at_low")->text() == "stale");
  CHECK(contains(results[compared + 2].at_path("names.why_a_check_fails")->text(), "not a number in its range"));
  for (const std::size_t ordinary : {0, 3, 8}) CHECK(results[ordinary].find("longest_formula")->number() <= 160);

  // The table's corner, and the Summary's first line, against the program.
  const Design idle(plain, parse_json(R"({"utilization": 0.4, "rent_price_change": -0.4})", ""));
  CHECK(results[0].at_path("names.npv_at_lowest_rent_and_utilization")->number() ==
        Approx(*idle.report.cost.npv_of_buying / units::usd));
  const Design low(european, changes_of(9));
  const CostModel& in_euros = low.report.cost.detail->model;
  const std::string margin = "€" + with_commas(in_euros.value(in_euros.verdict.margin) / 1.05) + " less than";
  CHECK(std::ranges::any_of(results[9].find("texts")->items(),
                            [&](const Value& text) { return contains(text.text(), margin); }));
  CHECK(has_text(results[0], "=1+1"));
  CHECK(has_text(results[2], "@GPU server"));
  CHECK(has_text(results[compared + 3], "+A"));
  CHECK(has_text(results[compared + 3], "cost.capex_usd"));
  CHECK(results.back().at_path("names.gpu_price_usd_design_2")->number() == 20000);
}

TEST_CASE("a workbook has the same bytes each time, and a failure to write it is reported", "[finance]") {
  const ScratchFolder folder;
  const Design design(unpriced);
  for (const char* name : {"a.xlsx", "b.xlsx"})
    write_workbook(folder.path(name), WorkbookDesign{design.resolved.scenario.name, &design.resolved, &design.report});
  CHECK(bytes_of(folder.path("a.xlsx")).starts_with("PK"));
  CHECK((bytes_of(folder.path("a.xlsx")) == bytes_of(folder.path("b.xlsx"))));
  CHECK_THROWS_AS(write_workbook(folder.path("missing/c.xlsx"),
                                 WorkbookDesign{design.resolved.scenario.name, &design.resolved, &design.report}),
                  std::system_error);
}

}  // namespace flopcast::core
