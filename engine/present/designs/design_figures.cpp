#include "engine/present/designs/design_figures.hpp"

#include <fmt/core.h>
#include <array>
#include <cmath>

#include "engine/present/report/caveats.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/study/fleet/fleet_detail.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

using namespace units;

enum class Needs { nothing, training, finished_run, service, jobs };

struct Headline {
  const char* key;
  Needs needs;
  Value (*of)(const Design&);
};

template <class Q>
Value in_units(const std::optional<Q>& quantity, Q unit) {
  return quantity ? Value(*quantity / unit) : Value();
}

Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }

std::string warning_codes(const Report& report) {
  std::vector<std::string> codes;
  for (const Finding& finding : report.warnings()) codes.push_back(finding.code);
  return joined(codes, " ");
}

using D = const Design&;
using enum Needs;
constexpr auto headlines = std::to_array<Headline>({
    {"workable", nothing, [](D d) -> Value { return d.problem().empty(); }},
    {"gpu", nothing, [](D d) -> Value { return d.scenario.cluster.gpu.id; }},
    {"gpus", nothing, [](D d) -> Value { return d.scenario.cluster.gpus; }},
    {"layout", training, [](D d) -> Value { return summary(d.report.training->layout); }},
    {"step_time_s", training, [](D d) -> Value { return d.report.training->step.time / second; }},
    {"mfu", training, [](D d) -> Value { return d.report.training->step.mfu; }},
    {"tokens_per_s", training, [](D d) -> Value { return d.report.training->step.tokens_per_second * second; }},
    {"memory_gib", training, [](D d) -> Value { return d.report.training->memory.needed / gib; }},
    {"days_p50", finished_run, [](D d) -> Value { return d.report.run->p50 / day; }},
    {"days_p90", finished_run, [](D d) -> Value { return d.report.run->p90 / day; }},
    {"goodput", training, [](D d) -> Value { return d.report.run->goodput; }},
    {"it_kw", nothing, [](D d) -> Value { return d.report.site.busy_it_power / kilowatt; }},
    {"peak_kw", nothing, [](D d) -> Value { return d.report.site.peak_power / kilowatt; }},
    {"racks", nothing, [](D d) -> Value { return d.report.site.racks; }},
    {"utilization", nothing, [](D d) -> Value { return d.report.fleet.utilization; }},
    {"wait_p95_s", nothing, [](D d) { return in_units(d.wait(), second); }},
    {"fabric_cost_usd", nothing, [](D d) -> Value { return d.report.pools.front().fabric.cost / usd; }},
    {"capex_usd", nothing, [](D d) -> Value { return d.report.cost.capex / usd; }},
    {"present_cost_usd", nothing, [](D d) -> Value { return d.report.cost.present_cost_of_owning / usd; }},
    {"usd_per_gpu_hour", nothing, [](D d) -> Value { return d.report.cost.owned_gpu_rate * hour / usd; }},
    {"run_owned_usd", finished_run, [](D d) { return in_units(d.report.cost.run_owned, usd); }},
    {"run_rented_usd", finished_run, [](D d) { return in_units(d.report.cost.run_rented, usd); }},
    {"usd_per_million_tokens", finished_run, [](D d) { return in_units(d.cost_per_token(), usd / 1e6); }},
    {"serving_layout", service, [](D d) -> Value { return summary(d.report.serving->deployment.layout); }},
    {"replicas", service, [](D d) -> Value { return d.report.serving->deployment.replicas; }},
    {"serving_gpus", service, [](D d) -> Value { return d.report.serving->deployment.gpus(); }},
    {"meets_targets", service, [](D d) -> Value { return d.meets_targets(); }},
    {"output_tokens_per_s", service, [](D d) -> Value { return d.report.serving->outcome.output_token_rate * second; }},
    {"ttft_p99_ms", service, [](D d) -> Value { return d.report.serving->outcome.ttft.p99 / millisecond; }},
    {"tpot_p99_ms", service, [](D d) -> Value { return d.report.serving->outcome.tpot.p99 / millisecond; }},
    {"usd_per_million_output_tokens", service, [](D d) { return in_units(d.report.cost.million_served_tokens, usd); }},
    {"rented_usd_per_million_output_tokens", service,
     [](D d) { return in_units(d.report.cost.million_rented_tokens, usd); }},
    {"problem", nothing, [](D d) { return d.problem().empty() ? Value() : Value(d.problem()); }},
    {"caveats", nothing, [](D d) { return text_or_null(caveats_text(d.report)); }},
    {"warnings", nothing, [](D d) { return text_or_null(warning_codes(d.report)); }},
    {"wait_mean_s", jobs, [](D d) -> Value { return d.report.fleet.detail->waits.mean / second; }},
    {"network_slowdown", jobs, [](D d) -> Value { return d.report.fleet.detail->network_slowdown; }},
    {"network_gpu_hours", jobs, [](D d) -> Value { return d.report.fleet.detail->network_loss() / hour; }},
    {"network_usd", jobs, [](D d) -> Value { return network_cost(d.report) / usd; }},
    {"cloud_gpu_hours", jobs, [](D d) -> Value { return d.report.fleet.detail->cloud / hour; }},
    {"site_gpus", nothing, [](D d) -> Value { return most_held(d.scenario.pools()).gpus; }},
    {"cheapest_option", nothing, [](D d) -> Value { return name_of(d.report.cost.cheapest); }},
    {"cheapest_present_cost_usd", nothing, [](D d) -> Value { return d.report.cost.cheapest_present_cost / usd; }},
    {"buy_npv_usd", nothing, [](D d) { return in_units(d.report.cost.npv_of_buying, usd); }},
    {"pretax_usd_per_gpu_hour", nothing, [](D d) -> Value { return d.report.cost.levelized_gpu_rate * hour / usd; }},
});

std::string with_sign(double change, const std::string& size) {
  return size.find_first_of("123456789") == size.npos ? "none" : (change < 0 ? "-" : "+") + size;
}

}  // namespace

std::vector<std::string> design_keys() {
  std::vector<std::string> keys;
  keys.reserve(headlines.size());
  for (const Headline& headline : headlines) keys.emplace_back(headline.key);
  return keys;
}

Value design_data(const Design& design) {
  const auto met = [&](Needs needs) {
    if (needs == service) return design.report.serves();
    if (needs == jobs) return design.report.fleet.detail != nullptr;
    return needs == nothing || (needs == training ? design.report.training.has_value() : design.finishes());
  };
  Value data = Value::object();
  data.members().reserve(headlines.size());
  for (const auto& [key, needs, of] : headlines) data.members().push_back({key, met(needs) ? of(design) : Value()});
  return data;
}

Usd network_cost(const Report& report) {
  const FleetDetail& fleet = *report.fleet.detail;
  const Seconds used = fleet.chain.allocated + fleet.cloud;
  return used > Seconds{} ? fleet.network_loss() / used * report.cost.present_cost_of_owning : Usd{};
}

Answer answer_about(const Resolved& resolved, std::string title) {
  Answer answer = blank_answer(resolved);
  if (!given(resolved.document, "name")) answer.data.set("name", answer.title = std::move(title));
  return answer;
}

std::string fabric_summary(const FabricSpec& fabric) {
  std::vector<std::string> ratios;
  ratios.reserve(fabric.oversubscription.size());
  for (const double ratio : fabric.oversubscription) ratios.push_back(fmt::format("{:g}:1", ratio));
  return fmt::format("{} {}", fabric.transport.name, joined(ratios, " and "));
}

std::string cluster_summary(const Cluster& cluster) {
  const std::string gpus = fmt::format("{} {}", with_commas(cluster.gpus), cluster.gpu.name);
  return cluster.nodes() == 1 ? gpus : fmt::format("{} on {}", gpus, fabric_summary(cluster.fabric));
}

std::string signed_text(Usd change) { return with_sign(change / usd, readable(change < Usd{} ? -change : change)); }

std::string signed_text(Seconds change) {
  return with_sign(change / second, readable(change < Seconds{} ? -change : change));
}

std::string signed_percent(double change) { return with_sign(change, percent(std::abs(change))); }

}  // namespace flopcast::core
