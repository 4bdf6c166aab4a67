#include "engine/search/design.hpp"

#include <cmath>

#include "engine/study/fleet/fleet_speed.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

std::string gpu_type_of(const Document& document) {
  const Value gpu = given(document, "cluster.gpu").value_or(Value());
  return normalized(gpu.find("base") != nullptr ? gpu.find("base")->text() : gpu.text());
}

}  // namespace

Document edited(Document document, const Settings& settings) {
  for (const auto& [key, value] : settings) document.set(key, value);
  return document;
}

Document self_contained(const Document& document) { return {.own = document.merged(), .path = document.path}; }

std::optional<Value> given(const Document& document, std::string_view key) {
  const Value all = document.merged();
  const Value* value = all.at_path(key);
  if (const std::size_t dot = key.rfind('.'); value == nullptr && dot != key.npos) {
    const Field* field = Scenario::record().at_path(key.substr(0, dot));
    const Value* section = all.at_path(key.substr(0, dot));
    if (field != nullptr && section != nullptr && field->rules.shorthand == key.substr(dot + 1)) {
      value = section->is(Value::Type::object) ? section->find("base") : section;
    }
  }
  if (value == nullptr || value->is(Value::Type::null) || normalized(value->text()) == "auto") return std::nullopt;
  return *value;
}

Document comparable_with(const Document& reference, Document document) {
  const auto differs = [&](const char* key) { return given(reference, key) != given(document, key); };
  const auto shared = [&](const char* key) { return given(reference, key) && !differs(key); };
  const bool has_work =
      given(document, "demand.jobs") || given(document, "demand.trace") || given(document, "demand.services");
  if (has_work && (differs("cluster.gpu") || differs("cluster.power_cap_w")) &&
      !given(document, "demand.measured_on")) {
    document.set("demand.measured_on", given(reference, "cluster.gpu"));
    document.set("demand.measured_power_cap_w", given(reference, "cluster.power_cap_w"));
  }
  if (has_work && differs("cluster.fabric") && !given(document, "demand.measured_fabric"))
    document.set("demand.measured_fabric", given(reference, "cluster.fabric").value_or(Value::object()));
  if (shared("finance.quote") && differs("cluster.gpus") && !given(document, "finance.quote_gpus"))
    document.set("finance.quote_gpus", given(reference, "cluster.gpus"));
  if (gpu_type_of(reference) == gpu_type_of(document)) return document;
  for (const char* key : {"finance.quote", "finance.on_demand_usd_per_gpu_hour", "finance.reserved_usd_per_gpu_hour",
                          "finance.spot_usd_per_gpu_hour"}) {
    if (!shared(key)) continue;
    document = self_contained(document);
    document.set(key, {});
  }
  return document;
}

std::string plain_text(const Value& value) { return value.is(Value::Type::text) ? value.text() : value.brief(); }

std::string Design::problem() const {
  const Findings findings = report.findings();
  return workable(findings) ? "" : findings.front().message;
}

std::optional<Usd> Design::cost_per_token() const {
  if (!finishes() || !report.cost.run_owned) return std::nullopt;
  return *report.cost.run_owned / scenario.training.tokens;
}

bool service_decides_size(const Scenario& scenario) {
  if (!scenario.only_serves()) return false;
  const Serving& serving = *scenario.serving;
  return serving.has_targets() && !serving.replicas && serving.arrivals() != RequestArrivals::at_once;
}

Document with_size_open(const Resolved& resolved) {
  const Scenario& scenario = resolved.scenario;
  Document document = edited(self_contained(resolved.document), {{"cluster.gpus", "auto"}, {"cluster.faults", {}}});
  if (scenario.finance.quote && !scenario.finance.quote_gpus && !scenario.size_is_open)
    document.set("finance.quote_gpus", scenario.cluster.gpus);
  return document;
}

SharedDesign simulate_design(Resolved resolved, const Options& options, Context& context) {
  if (resolved.scenario.size_is_open) resolved = sized_to_service(resolved, context);
  Report report = simulate(resolved, options, context);
  return std::make_shared<const Design>(Design{std::move(resolved), std::move(report)});
}

SharedDesign simulate_design(const Document& document, const Library& library, const Options& options,
                             Context& context) {
  context.throw_if_cancelled();
  return simulate_design(resolve(document, library), options, context);
}

Frequency Design::reference_rate() const { return reference->rate * report.cost.gpus / reference_gpus; }

Frequency Design::serving_capacity() const {
  const ServingResult& serving = *report.serving;
  const int replicas = serving.deployment.replicas;
  const double room = serving.sized ? std::floor(1.0 * scenario.cluster.gpus * replicas / serving.gpus_held) : replicas;
  return serving.outcome.output_token_rate * room / serving.replicas_needed;
}

SharedDesign with_reference(const SharedDesign& design, Context& context) {
  auto ranked = std::make_shared<Design>(*design);
  ranked->reference = reference_performance(fleet_input(*design, design->report), context);
  return ranked;
}

std::string reason_for(const InputError& error) {
  std::vector<std::string> reasons;
  for (const Problem& problem : error.problems()) reasons.push_back(Problem{{}, problem.key, problem.message}.text());
  return joined(reasons, " ");
}

}  // namespace flopcast::core
