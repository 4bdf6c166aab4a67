#include <numeric>
#include "engine/present/report/pool_charts.hpp"
#include "engine/present/report/report_sections.hpp"
#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/fleet/measured_fleet.hpp"
#include "engine/study/report.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

using namespace units;

// One pool, in each stage's result.
struct PoolView {
  const Pool& pool;
  const PoolUse& use;
  const PoolRacks& site;
  const PoolCost& cost;
  const PoolResult& hardware;

  Seconds used() const {
    return std::accumulate(use.allocated_by_year.begin(), use.allocated_by_year.end(), Seconds{});
  }
};

std::vector<PoolView> views_of(const Scenario& scenario, const Report& report) {
  std::vector<PoolView> views;
  for (const Pool* pool : scenario.pools()) {
    const std::size_t i = views.size();
    views.push_back({*pool, report.fleet.pools[i], report.site.pools[i], report.cost.pools[i], report.pools[i]});
  }
  return views;
}

int month_of_sale(const Pool& pool, const Finance& finance) {
  return std::min(pool.end_month.value_or(finance.months()), finance.months());
}

Value hours_data(const std::vector<Seconds>& years) {
  return Value::list_of(years, [](Seconds time) { return Value(time / hour); });
}

Value pool_data(const PoolView& view, const Finance& finance) {
  const Pool& pool = view.pool;
  return Value::object(
      {{"name", pool.name},
       {"gpu", pool.gpu.id},
       {"gpus", pool.gpus},
       {"capex_usd", view.cost.capex / usd},
       {"utilization", view.use.utilization},
       {"gpu_hours_by_year", hours_data(view.use.allocated_by_year)},
       {"owned_gpu_hours_by_year", hours_data(view.use.owned_by_year)},
       {"already_owned", pool.owned()},
       {"start_month", pool.start_month},
       {"end_month", month_of_sale(pool, finance)},
       {"speed", view.use.speed},
       {"transport", pool.fabric.transport.id},
       {"fabric_cost_usd", view.hardware.fabric.cost / usd},
       {"peak_kw", view.site.peak_power / kilowatt},
       {"racks", view.site.racks},
       {"sale_forgone_usd", view.cost.sale_forgone / usd},
       {"resale_usd", view.cost.resale / usd},
       {"running_usd_by_year", Value::list_of(view.cost.running_by_year, [](Usd cost) { return Value(cost / usd); })},
       {"present_cost_usd", view.cost.present_cost / usd}});
}

Table pools_table(const std::vector<PoolView>& views, const Finance& finance) {
  Table table{"The pools",
              {{"Pool", false},
               {"GPUs", false},
               {"Months", false},
               {"A GPU's work"},
               {"Utilization"},
               {"Nameplate"},
               {"Racks"}}};
  for (const PoolView& view : views) {
    const Pool& pool = view.pool;
    table.rows.push_back(
        {pool.name, fmt::format("{} {} on {}", with_commas(pool.gpus), pool.gpu.name, pool.fabric.transport.name),
         fmt::format("{} to {}", pool.start_month, month_of_sale(pool, finance)), rounded(view.use.speed),
         percent(view.use.utilization, 0), readable(view.site.peak_power), with_commas(view.site.racks)});
  }
  return table;
}

Table pool_costs_table(const std::vector<PoolView>& views) {
  Table table{
      "What each costs, before tax and apart from staff and rent",
      {{"Pool", false}, {"Capex"}, {"Sale forgone"}, {"Running"}, {"Resale"}, {"Present cost"}, {"An hour's work"}}};
  for (const PoolView& view : views) {
    const PoolCost& cost = view.cost;
    const Usd running = std::accumulate(cost.running_by_year.begin(), cost.running_by_year.end(), Usd{});
    const Usd total = cost.capex + cost.sale_forgone + running - cost.resale;
    const bool owned = view.pool.owned();
    table.rows.push_back({view.pool.name, owned ? "-" : readable(cost.capex), owned ? readable(cost.sale_forgone) : "-",
                          readable(running), readable(cost.resale), readable(cost.present_cost),
                          view.used() > Seconds{} ? readable(total / (view.used() * view.use.speed) * hour) : "-"});
  }
  return table;
}

// In the cloud, where jobs are simulated and may go there.
std::vector<Seconds> rented_by_year(const Report& report) {
  const FleetResult& fleet = report.fleet;
  if (fleet.burst_share == 0) return {};
  std::vector<Seconds> years(fleet.pools.front().owned_by_year.size());
  for (std::size_t year = 0; year < years.size(); ++year) {
    if (fleet.cloud_use_by_year.empty()) {
      for (const PoolUse& pool : fleet.pools) years[year] += fleet.burst_share * pool.owned_by_year[year];
    } else if (fleet.measured) {
      years[year] = fleet.measured->cloud_by_year[year];
    } else if (year < fleet.detail->cloud_by_year.size()) {
      years[year] = fleet.detail->cloud_by_year[year];
    }
  }
  return years;
}

Table years_table(const std::vector<PoolView>& views, const std::vector<Seconds>& rented) {
  const int years = count_of(views.front().use.owned_by_year);
  Table table{"Year by year", {{"", false}}};
  for (int year = 1; year <= years; ++year) table.columns.push_back({fmt::format("Year {}", year)});
  const auto add = [&](std::string label, auto text) {
    auto& row = table.rows.emplace_back(std::vector{std::move(label)});
    for (int year = 0; year < years; ++year) row.push_back(text(year));
  };
  for (const PoolView& view : views) {
    const auto held = [&](int year) { return view.use.owned_by_year[year] > Seconds{}; };
    add(view.pool.name + ": GPU-hours used",
        [&](int year) { return held(year) ? rounded(view.use.allocated_by_year[year] / hour) : "-"; });
    add("  utilization", [&](int year) {
      return held(year) ? percent(view.use.allocated_by_year[year] / view.use.owned_by_year[year], 0) : "-";
    });
    add("  net cash out", [&](int year) {
      const Usd cash = year < count_of(view.cost.cash_by_year) ? view.cost.cash_by_year[year] : Usd{};
      return cash == Usd{} ? "-" : readable(cash);
    });
  }
  if (!rented.empty()) add("Cloud GPU-hours", [&](int year) { return rounded(rented[year] / hour); });
  return table;
}

Chart work_chart(const std::vector<PoolView>& views, const std::vector<Seconds>& rented) {
  Chart chart{.title = "Who does the work",
              .kind = ChartKind::stacked_bars,
              .y = {views.front().pool.gpu.name + " GPU-hours' worth"},
              .leads = true};
  const auto add = [&chart](const std::string& name, const std::vector<Seconds>& years, double speed) {
    Series& series = chart.series.emplace_back(Series{name});
    for (const Seconds time : years) series.points.push_back({.y = speed * time / hour});
  };
  for (const PoolView& view : views) add(view.pool.name, view.use.allocated_by_year, view.use.speed);
  if (!rented.empty()) add("Cloud", rented, 1);
  for (std::size_t year = 1; year <= chart.series.front().points.size(); ++year)
    chart.categories.push_back(fmt::format("Year {}", year));
  return chart;
}

int last_month_of(const SiteResult& site, std::size_t period, const Finance& finance) {
  return period + 1 < site.periods.size() ? site.periods[period + 1].first_month : finance.months();
}

Table site_table(const Scenario& scenario, const SiteResult& site) {
  const Facility& facility = scenario.cluster.facility;
  Table table{"The site", {{"Months", false}, {"GPUs"}, {"IT nameplate"}, {"Racks"}}};
  for (std::size_t i = 0; i < site.periods.size(); ++i) {
    const SitePeriod& period = site.periods[i];
    table.rows.push_back({fmt::format("{} to {}", period.first_month, last_month_of(site, i, scenario.finance)),
                          with_commas(period.gpus), readable(period.peak_power), with_commas(period.racks)});
  }
  if (facility.site_limit || facility.site_racks) {
    table.rows.push_back({"Its limit", "", facility.site_limit ? readable(*facility.site_limit) : "none",
                          facility.site_racks ? with_commas(*facility.site_racks) : "none"});
  }
  return table;
}

Paragraph notes_on_pools(const Scenario& scenario) {
  std::string text = fmt::format(
      "A GPU's work is over that of one {0}, and an hour's work is what one {0} does in an hour. Pools that are held "
      "at the "
      "horizon are sold then.",
      scenario.cluster.gpu.name);
  if (!scenario.more_pools.empty())
    text +=
        fmt::format(" The Fabric page, and any training or serving section, are about \"{}\".", scenario.cluster.name);
  return {text};
}

}  // namespace

void add_pools(const Scenario& scenario, const Report& report, Answer& answer) {
  const std::vector<PoolView> views = views_of(scenario, report);
  answer.data.set("pools",
                  Value::list_of(views, [&](const PoolView& view) { return pool_data(view, scenario.finance); }));
  if (!scenario.has_pools()) return;
  const std::vector<Seconds> rented = rented_by_year(report);
  Page page{"Pools", {pools_table(views, scenario.finance)}};
  for (Chart& chart : pool_charts(scenario, report)) page.blocks.emplace_back(std::move(chart));
  page.blocks.insert(page.blocks.end(), {work_chart(views, rented), pool_costs_table(views), notes_on_pools(scenario),
                                         years_table(views, rented), site_table(scenario, report.site)});
  answer.pages.push_back(std::move(page));
}

}  // namespace flopcast::core
