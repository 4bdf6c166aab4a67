#include <fmt/core.h>

#include "engine/present/report/report_sections.hpp"
#include "engine/present/report/run_charts.hpp"
#include "engine/study/report.hpp"
#include "engine/study/run/run_detail.hpp"
#include "models/base/format.hpp"
#include "models/base/percentile.hpp"
#include "models/scenario/scenario.hpp"

namespace flopcast::core {
namespace {

using namespace units;

constexpr Watts refrigeration_ton = 3516.85 * watt;

constexpr auto phase_labels = names("Training that is kept", "Checkpoints", "Lost work", "Detecting failures",
                                    "Restarts", "Reloading", "Waiting for nodes");
static_assert(phase_labels.size() == names_of(RunPhase{}).size());

Value phases_data(const RunOutcomes& outcomes) {
  Value phases = Value::object();
  for (std::size_t i = 0; i < outcomes.phases.size(); ++i)
    phases.set(names_of(RunPhase{})[i], outcomes.phases[i] / day);
  return phases;
}

Value run_data(const RunResult& result, const std::optional<RunFootprint>& footprint) {
  const RunDetail& run = *result.detail;
  const FailureModel& job = run.spec.job;
  const auto days = [&](Seconds time) { return result.finishes ? Value(time / day) : Value(); };
  const auto at_step = [&](double share) {
    return run.outcomes ? Value(run.outcomes->percentile(share) / day) : Value();
  };
  Value data = Value::object(
      {{"finishes", result.finishes},
       {"days", Value::object({{"p10", days(result.p10)},
                               {"p50", days(result.p50)},
                               {"p90", days(result.p90)},
                               {"mean", days(result.mean)}})},
       {"days_at_step", Value::object({{"p10", at_step(0.1)}, {"p50", at_step(0.5)}, {"p90", at_step(0.9)}})},
       {"goodput", result.goodput},
       {"interruptions", run.outcomes ? Value(run.outcomes->interruptions()) : Value()},
       {"hours_between_interruptions", 1 / job.interruption_rate() / hour},
       {"checkpoint_gb", run.checkpoint_size / gigabyte},
       {"checkpoint_interval_s", run.spec.interval / second},
       {"best_checkpoint_interval_s", run.best_interval / second},
       {"checkpoint_save_s", job.checkpoint.save() / second},
       {"checkpoint_stall_s", job.checkpoint.stall / second},
       {"checkpoint_restore_s", job.checkpoint.restore / second},
       {"spare_nodes", job.spares},
       {"paying_spare_nodes", run.paying_spares},
       {"deadline_chance", run.deadline_chance}});
  if (run.outcomes) {
    data.set("preemptions", run.outcomes->preemptions);
    data.set("breakdown_days", phases_data(*run.outcomes));
    data.set("replicas", run.outcomes->times.size());
    data.set("energy_kwh", footprint->energy / kwh);
    data.set("carbon_kg", footprint->carbon_kg);
    data.set("water_liters", footprint->water_liters);
  }
  return data;
}

// At p10, p50 and p90.
std::optional<std::array<Usd, 3>> run_cost_range(const Scenario& scenario, const Report& report) {
  if (!report.finishes() || !report.cost.run_owned) return std::nullopt;
  const std::vector<Usd> costs = report.run_costs(scenario.seed);
  return std::array{percentile_of(costs, 0.1), *report.cost.run_owned, percentile_of(costs, 0.9)};
}

Value power_data(const Facility& facility, const SiteResult& site) {
  const PowerUse& use = site.busy;
  return Value::object({{"gpu_watts", site.pools.front().gpu_power / watt},
                        {"node_kw", site.pools.front().node_power / kilowatt},
                        {"it_kw", site.busy_it_power / kilowatt},
                        {"facility_kw", site.busy_it_power * site.pue / kilowatt},
                        {"peak_kw", site.peak_power / kilowatt},
                        {"racks", site.racks},
                        {"idle_it_kw", site.idle_it_power / kilowatt},
                        {"node_peak_kw", site.pools.front().node_peak_power / kilowatt},
                        {"breakdown_kw", Value::object({{"gpus", use.gpus / kilowatt},
                                                        {"hosts", use.hosts / kilowatt},
                                                        {"nics", use.nics / kilowatt},
                                                        {"switches", use.switches / kilowatt},
                                                        {"optics", use.optics / kilowatt},
                                                        {"storage", use.storage / kilowatt}})},
                        {"cooling", facility.cooling->id},
                        {"pue", site.pue},
                        {"compute_racks", site.pools.front().compute_racks},
                        {"nodes_per_rack", site.pools.front().nodes_per_rack},
                        {"rack_peak_kw", site.pools.front().rack_peak_power / kilowatt},
                        {"heat_load_tons", site.peak_power / refrigeration_ton},
                        {"by_month", Value::list_of(site.periods, [](const SitePeriod& period) {
                           return Value::object({{"from_month", period.first_month},
                                                 {"gpus", period.gpus},
                                                 {"peak_kw", period.peak_power / kilowatt},
                                                 {"racks", period.racks}});
                         })}});
}

Value storage_data(const Storage& storage, const SiteResult& site) {
  return Value::object({{"kind", storage.kind->id},
                        {"read_gb_s", storage.read / gb_s},
                        {"write_gb_s", storage.write / gb_s},
                        {"capacity_tb", storage.capacity / terabyte},
                        {"needed_tb", site.storage_needed / terabyte}});
}

Figure checkpoint_figure(const RunDetail& run) {
  const CheckpointTimes& times = run.spec.job.checkpoint;
  const std::string stall = times.lag > Seconds{} ? fmt::format(" ({} stalled)", readable(times.stall)) : "";
  return {"Checkpoint", storage_size_text(run.checkpoint_size),
          fmt::format("every {}; {} to save{}, {} to load", readable(run.spec.interval), readable(times.save()), stall,
                      readable(times.restore))};
}

Figures run_figures(const Scenario& scenario, const RunResult& result) {
  const RunDetail& run = *result.detail;
  const FailureModel& job = run.spec.job;
  if (!run.outcomes) return {{"Time to train", "never", "it is interrupted too often"}, checkpoint_figure(run)};
  Figures figures{
      {"Time to train", readable(result.p50),
       fmt::format("{} at p10, {} at p90", readable(result.p10), readable(result.p90))},
      {"If the step time holds", readable(run.outcomes->percentile(0.5)),
       fmt::format("{} at p10, {} at p90", readable(run.outcomes->percentile(0.1)),
                   readable(run.outcomes->percentile(0.9)))},
      {"Goodput", percent(result.goodput), fmt::format("{} if nothing stopped it", readable(run.spec.work))},
      {"Interruptions", rounded(run.outcomes->interruptions()),
       job.interruption_rate() > Frequency{} ? "one in " + readable(1 / job.interruption_rate()) + " of running" : ""},
      checkpoint_figure(run),
      {"Spare nodes that pay", with_commas(run.paying_spares),
       job.spares ? fmt::format("the job has {}", *job.spares) : "a replacement is assumed at hand, and not priced"}};
  if (run.deadline_chance) {
    figures.insert(figures.begin() + 1,
                   {"Chance of the deadline", percent(*run.deadline_chance, 0),
                    fmt::format("{}, with the step's error and failures", readable(*scenario.plan.deadline))});
  }
  return figures;
}

Table phases_table(const RunOutcomes& outcomes) {
  Table table{"Where the run's time goes", {{"", false}, {"Time"}, {"Share"}}};
  for (std::size_t i = 0; i < outcomes.phases.size(); ++i) {
    const double share = outcomes.phases[i] / outcomes.mean;
    if (share >= 0.0005)
      table.rows.push_back({std::string(phase_labels[i]), readable(outcomes.phases[i]), percent(share)});
  }
  return table;
}

Figures site_figures(const Cluster& cluster, const SiteResult& site) {
  const Storage& storage = cluster.storage;
  const std::string whose = site.pools.size() > 1 ? cluster.name + ": " : "";
  Figures figures{
      {"Storage", storage_size_text(storage.capacity),
       fmt::format("{}: reads {}, writes {}", storage.kind->name, readable(storage.read), readable(storage.write))},
      {"IT power, busy", readable(site.busy_it_power),
       fmt::format("{}{} a GPU, {} a node", whose, readable(site.pools.front().gpu_power),
                   readable(site.pools.front().node_power))},
      {"With cooling", readable(site.busy_it_power * site.pue),
       fmt::format("{}, PUE {:g}", cluster.facility.cooling->name, site.pue)},
      {"IT nameplate", readable(site.peak_power),
       fmt::format("for the feed; a heat load of {} tons", rounded(site.peak_power / refrigeration_ton))},
      {"Racks", with_commas(site.racks),
       fmt::format("{}{} for compute, with {} and {} in each", whose, with_commas(site.pools.front().compute_racks),
                   site.pools.front().nodes_per_rack == 1 ? "one node"
                                                          : fmt::format("{} nodes", site.pools.front().nodes_per_rack),
                   readable(site.pools.front().rack_peak_power))}};
  if (const auto& used = site.footprint) {
    figures.push_back({"Energy of the run", rounded(used->energy / kwh / 1e3) + " MWh",
                       fmt::format("{} t of CO2, {} m3 of water", rounded(used->carbon_kg / 1e3),
                                   rounded(used->water_liters / 1e3))});
  }
  return figures;
}

}  // namespace

void add_run_and_site(const Scenario& scenario, const Report& report, Answer& answer) {
  Page page{report.serving && !report.run ? "Facility" : "Run and facility"};
  if (report.run) {
    const RunDetail& run = *report.run->detail;
    Value& data = answer.data.set("run", run_data(*report.run, report.site.footprint));
    Figures figures = run_figures(scenario, *report.run);
    if (const auto cost = run_cost_range(scenario, report)) {
      const auto [low, middle, high] = *cost;
      data.set("owned_usd", Value::object({{"p10", low / usd}, {"p50", middle / usd}, {"p90", high / usd}}));
      figures.push_back({"Cost of the run, owned", readable(middle),
                         fmt::format("{} at p10, {} at p90", readable(low), readable(high))});
    }
    page.blocks.emplace_back(std::move(figures));
    if (!run.progress.empty()) page.blocks.emplace_back(progress_chart(run));
    if (run.outcomes) {
      page.blocks.emplace_back(finish_chart(run));
      page.blocks.emplace_back(phases_table(*run.outcomes));
    }
  }
  answer.data.set("storage", storage_data(scenario.cluster.storage, report.site));
  answer.data.set("power", power_data(scenario.cluster.facility, report.site));
  page.blocks.emplace_back(site_figures(scenario.cluster, report.site));
  page.blocks.emplace_back(power_chart(report.site));
  answer.pages.push_back(std::move(page));
}

}  // namespace flopcast::core
