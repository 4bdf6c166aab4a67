#include "gui/forms/list_rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/io/scenario/scenario_file.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::gui {
namespace {

struct ClusterSize {
  int gpus, per_node, domain, months;
};

ClusterSize size_in(const std::vector<Setting>& settings) {
  const auto number = [&settings](std::string_view key) { return setting_at(settings, key)->resolved.number(); };
  const auto count = [&](std::string_view key) { return std::max(1, static_cast<int>(number(key))); };
  return {count("cluster.gpus"), count("cluster.gpus_per_node"), count("cluster.scale_up_domain"),
          static_cast<int>(number("finance.years") * 12)};
}

std::string unused_row_name(const Value& rows, const std::string& stem) {
  for (std::size_t number = rows.items().size() + 1;; ++number) {
    const Value name = stem + " " + std::to_string(number);
    const auto has_it = [&name](const Value& row) { return row.find("name") != nullptr && *row.find("name") == name; };
    if (std::ranges::none_of(rows.items(), has_it)) return name.text();
  }
}

// Day-long jobs, a sixteenth of the cluster each. The first class fills most of it, and a further one adds a little.
Value first_job(const Value& rows, const ClusterSize& size) {
  const int sixteenth = static_cast<int>(std::bit_floor(static_cast<unsigned>(size.gpus / 16)));
  const int gpus = std::max(sixteenth, size.gpus >= 8 * size.per_node ? size.per_node : 1);
  const double share = rows.items().empty() ? 0.6 : 0.05;
  return Value::object({{"name", unused_row_name(rows, "Jobs")},
                        {"arrivals_per_day", std::ceil(10 * share * size.gpus / gpus) / 10},
                        {"gpus", gpus},
                        {"duration_hours", 24}});
}

Value first_row(const std::string& list, const Value& rows, const Value& scenario, const ClusterSize& size) {
  if (list == "demand.jobs") return first_job(rows, size);
  if (list == "demand.services")
    return Value::object({{"name", unused_row_name(rows, "Service")}, {"peak_gpus", std::max(1, size.gpus / 8)}});
  if (list == "demand.teams") return Value::object({{"name", unused_row_name(rows, "Team")}});
  if (list == "pools") {
    const Value* gpu = scenario.at_path("cluster.gpu");
    const int unit = std::max(size.per_node, size.domain);
    return Value::object({{"name", unused_row_name(rows, "Pool")},
                          {"gpu", gpu != nullptr ? *gpu : Value("h100-sxm")},
                          {"gpus", std::min(size.gpus, std::max(1, size.gpus / 2 / unit) * unit)},
                          {"start_month", std::min(12, size.months / 2)}});
  }
  Value fault = Value::object({{"kind", size.gpus > size.per_node ? "nic" : "gpu"}, {"speed", 0.5}});
  const int node = static_cast<int>(rows.items().size()) % std::max(1, size.gpus / size.per_node);
  if (node > 0) fault.set("node", node);
  return fault;
}

void make_room_for(const std::string& list, Document& document, const std::vector<Setting>& settings) {
  const auto clear = [&](const char* key) {
    if (is_set(settings, key)) apply_setting(document, key, "null");
  };
  if (list == "cluster.faults" || list == "demand.teams") return;
  // Only a service with nothing beside it decides the cluster's size.
  const Setting& gpus = *setting_at(settings, "cluster.gpus");
  if (gpus.given.is(Value::Type::null) || gpus.given == Value("auto")) document.set(gpus.key, gpus.resolved);
  if (list == "pools") return clear("demand.cluster_sizes");
  clear("demand.utilization");
  // An inherited shorthand has no such key to hide.
  if (const Value* demand = document.inherited.find("demand"); demand != nullptr && !demand->is(Value::Type::object))
    document.store("demand.utilization", {});
  clear("demand.usage");
  clear("plan.growth_per_year");
  if (list == "demand.jobs") clear("demand.trace");
}

}  // namespace

const std::vector<ListKind>& list_kinds() {
  static const std::vector<ListKind> kinds{
      {"demand.jobs",
       "Jobs",
       "Add jobs",
       "Classes of jobs are simulated, with their queue. They take the place of a given utilization, a trace or "
       "measured use.",
       {"name", "arrivals_per_day", "gpus", "duration_hours", "model", "growth_per_year"}},
      {"demand.services",
       "Services",
       "Add a service",
       "Inference services come before every job. They take the place of a given utilization or measured use.",
       {"name", "peak_gpus", "model", "daily_swing", "growth_per_year"}},
      {"demand.teams",
       "Teams",
       "Add a team",
       "Teams have quotas and priorities, and each gets its share of the cost.",
       {"name", "quota_gpus", "borrow_gpus", "priority"}},
      {"pools",
       "Pools",
       "Add a pool",
       "Further pools share the site: GPUs that you own already, or will buy later.",
       {"name", "gpu", "gpus", "fabric.transport", "age_months", "start_month", "end_month"}},
      {"cluster.faults",
       "Faults",
       "Add a fault",
       "See what a slow, lossy or dead part does to the whole cluster.",
       {"kind", "node", "nic", "gpu", "tier", "switch", "speed", "loss"}}};
  return kinds;
}

const ListKind* list_holding(std::string_view key) {
  for (const ListKind& kind : list_kinds()) {
    if (key == kind.key || key.starts_with(kind.key + ".")) return &kind;
  }
  return nullptr;
}

void add_row(Document& document, const std::vector<Setting>& settings, const std::string& list) {
  const Value& rows = setting_at(settings, list)->given;
  make_room_for(list, document, settings);
  document.set(list + "." + std::to_string(rows.items().size()),
               first_row(list, rows, document.merged(), size_in(settings)));
}

void keep_one_form(Document& document, const std::string& key) {
  const ListKind* list = list_holding(key);
  if (list == nullptr || std::ranges::count(key, '.') != 3) return;
  const bool job = list->key == "demand.jobs";
  if (!job && list->key != "demand.services") return;
  const std::string row = key.substr(0, key.rfind('.') + 1);
  const std::string model = row + "model", stated = row + (job ? "duration_hours" : "peak_gpus"),
                    amount = row + (job ? "tokens" : "peak_requests_per_s");
  const auto has = [&document](const std::string& other) { return document.own.at_path(other) != nullptr; };
  if (key == model && has(model)) {
    document.set(stated, {});
    document.set(row + "network", {});
    if (!has(amount)) document.set(amount, job ? Value("1B") : Value(10));
  } else if (key == model || (key == stated && has(stated))) {
    for (const std::string& other : {model, amount, row + "training", row + "rl", row + "serving"})
      document.set(other, {});
    if (!has(stated)) document.set(stated, job ? 24 : 1);
  }
}

void follow_new_name(Document& document, const std::vector<Setting>& settings, const std::string& key) {
  const bool pool = key == "cluster.name" || key.starts_with("pools."), team = key.starts_with("demand.teams.");
  const Setting* was = setting_at(settings, key);
  const Value* typed = document.own.at_path(key);
  if (!(pool || team) || was == nullptr || was->field->key != "name" || typed == nullptr) return;
  if (std::ranges::count(key, '.') > (team ? 3 : 2)) return;  // a part's
  const std::string old_name = normalized(value_in_use(*was).text());
  const Value name = *typed, scenario = document.merged();
  for (const std::string list : {"demand.jobs", "demand.services"}) {
    const Value* rows = scenario.at_path(list);
    for (std::size_t i = 0; rows != nullptr && i < rows->items().size(); ++i) {
      const std::string cell = list + "." + std::to_string(i) + (pool ? ".pools" : ".team");
      const Value* named = scenario.at_path(cell);
      if (named == nullptr) continue;
      if (named->is(Value::Type::text) && normalized(named->text()) == old_name) document.set(cell, name);
      for (std::size_t each = 0; each < named->items().size(); ++each) {
        if (normalized(named->items()[each].text()) == old_name) document.set(cell + "." + std::to_string(each), name);
      }
    }
  }
}

}  // namespace flopcast::gui
