#include <fmt/core.h>
#include <algorithm>
#include <cctype>

#include "engine/present/report/engine_flags.hpp"
#include "engine/present/report/latency_charts.hpp"
#include "engine/present/report/report_sections.hpp"
#include "engine/present/report/serving_views.hpp"
#include "engine/present/report/token_cost_views.hpp"
#include "engine/study/cost/cost_detail.hpp"
#include "engine/study/report.hpp"
#include "engine/study/serving/serving_findings.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

std::string per_second(Frequency rate) { return rounded(rate * units::second); }

std::string load_text(const Serving& serving) {
  if (const auto rate = serving.offered_rate()) return per_second(*rate) + " requests a second";
  if (!serving.concurrency) return "a queue of requests";
  return *serving.concurrency == 1 ? "one client" : with_commas(*serving.concurrency) + " clients";
}

std::string gpus_text(int gpus) { return gpus == 1 ? "one GPU" : with_commas(gpus) + " GPUs"; }

std::string workload_text(const ServingJob& job, const ServingOutcome& outcome) {
  const Serving& serving = job.serving;
  std::string text = fmt::format(
      "{} ({} parameters) on {}, with {} weights and the KV cache in {}. Requests have {} tokens in and {} out{}.",
      job.model.name, abbreviated(job.model.parameters()), serving.engine.name, name_of(serving.weights),
      name_of(serving.kv_cache), with_commas(serving.input_tokens), with_commas(serving.output_tokens),
      serving.trace || serving.input_cv || serving.output_cv ? " on average" : "");
  if (serving.prefix_hit_rate > 0)
    text += fmt::format(" The prefix cache holds {} of the input.", percent(*serving.prefix_hit_rate, 0));
  if (serving.speculation)
    text += fmt::format(" A speculative step gains {} tokens.", rounded(serving.tokens_gained()));
  if (outcome.requests == 0) return text;
  return text + fmt::format(" {} were simulated, {}.", with_commas(outcome.requests),
                            outcome.steady ? "in a steady state" : "from a cold start to the last token");
}

Table latency_table(const Serving& serving, const ServingResult& result) {
  Table table{"Latency", {{"", false}, {"Mean"}, {"p50"}, {"p90"}, {"p99"}, {"The mean's likely range"}}};
  if (serving.has_targets()) table.columns.push_back({fmt::format("Target at p{:g}", serving.percentile)});
  const auto add = [&](const char* name, const ServingLatency& time, double range, std::optional<Seconds> target) {
    table.rows.push_back({name, readable(time.mean), readable(time.p50), readable(time.p90), readable(time.p99),
                          fmt::format("{} to {}", readable(time.mean / (1 + range)), readable(time.mean * (1 + range))),
                          target ? readable(*target) : "-"});
    table.rows.back().resize(table.columns.size());
  };
  add("TTFT", result.outcome.ttft, result.ranges.ttft, serving.max_ttft);
  add("TPOT", result.outcome.tpot, result.ranges.tpot, serving.max_tpot);
  return table;
}

std::string limits_text(const Serving& serving, const ServingResult& result) {
  const ServingOutcome& outcome = result.outcome;
  const IterationTime time = outcome.time();
  std::string text = fmt::format(
      "What limits it is {}, with {} of the busy time. An iteration holds {} requests on average",
      name_of(time.largest()), percent(time.of(time.largest()) / time.total(), 0), rounded(outcome.mean_batch));
  if (outcome.batch_bound == BatchBound::load) {
    text += fmt::format(", and a replica has room for {}.", with_commas(outcome.max_batch));
  } else {
    text += fmt::format(", and {} allows no more than {}.",
                        outcome.batch_bound == BatchBound::kv_cache ? "a replica's KV cache" : "engine.max_sequences",
                        with_commas(outcome.max_batch));
  }
  if (!result.highest_rate || !outcome.meets_targets) return text;
  const std::string saturates = fmt::format("saturates at {}", per_second(outcome.capacity));
  if (!serving.has_targets()) return fmt::format("{} The service {} requests a second.", text, saturates);
  return fmt::format("{} The service holds its targets up to {} requests a second, and {}.", text,
                     per_second(*result.highest_rate), saturates);
}

void add_iteration_time(const ServingOutcome& outcome, Page& page) {
  constexpr double least_shown = 0.0005;
  Table table{"Where the busy time goes", {{"", false}, {"With prompts"}, {"Decode only"}, {"All"}}};
  Chart chart{"Busy time by activity", ChartKind::horizontal_bars, {"Activity"}, {"Share", NumberStyle::share}};
  chart.series = {{"Iterations with prompts"}, {"Decode only"}};
  const Seconds busy = outcome.time().total();
  for (std::size_t i = 0; i < names_of(IterationPart{}).size(); ++i) {
    const double prefill = outcome.prefill.time.parts[i] / busy, decode = outcome.decode.time.parts[i] / busy;
    if (prefill + decode < least_shown) continue;
    std::string title(names_of(IterationPart{})[i]);
    title.front() = static_cast<char>(std::toupper(title.front()));
    table.rows.push_back({title, percent(prefill), percent(decode), percent(prefill + decode)});
    chart.categories.push_back(title);
    chart.series[0].points.push_back({0, prefill});
    chart.series[1].points.push_back({0, decode});
  }
  page.blocks.insert(page.blocks.end(), {table, chart});
}

void add_interactivity(const ServingResult& result, Page& page) {
  if (result.curve.size() < 2) return;
  Chart chart = interactivity_frame();
  chart.leads = true;
  chart.series = {interactivity_series(summary(result.deployment.layout), result.curve)};
  for (std::size_t i = 0; i < result.their_curves.size(); ++i)
    chart.series.push_back(
        interactivity_series(summary(result.runners_up[i].deployment.layout), result.their_curves[i]));
  const ServingOutcome& outcome = result.outcome;
  if (outcome.tpot.mean > Seconds{}) {
    chart.marks.push_back({units::second / outcome.tpot.mean,
                           outcome.output_token_rate * units::second / result.deployment.gpus(), "This service"});
  }
  Table table{"Output tokens a second, at other loads",
              {{"Requests in a replica"}, {"For each user"}, {"For each GPU"}}};
  const InteractivityCurve& points = result.curve;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i % 2 == 0 || i + 1 == points.size())
      table.rows.push_back(
          {with_commas(points[i].clients), per_second(points[i].per_user), per_second(points[i].per_gpu)});
  }
  page.blocks.insert(page.blocks.end(), {chart, table});
}

Table replica_memory_table(const ReplicaMemory& memory) {
  Table table{"Memory on a replica's fullest GPU (GiB)", {}, {{}}};
  for (const auto& [title, size] : {std::pair{"Weights", memory.weights},
                                    {"Activations", memory.activations},
                                    {"Runtime", memory.runtime},
                                    {"KV cache", memory.kv_cache},
                                    {"Unused", memory.unused},
                                    {"Capacity", memory.capacity}}) {
    table.columns.push_back({title});
    table.rows.front().push_back(with_commas(size / units::gib, 1));
  }
  return table;
}

Table other_deployments_table(const Serving& serving, const ServingResult& result) {
  const std::string at = fmt::format(" at p{:g}", serving.percentile);
  Table table{"Next-best layouts",
              {{"", false}, {"GPUs"}, {"Tokens a second"}, {"TTFT" + at}, {"TPOT" + at}, {"", false}}};
  for (const auto& [deployment, outcome] : result.runners_up) {
    table.rows.push_back({summary(deployment), with_commas(deployment.gpus()), per_second(outcome.output_token_rate),
                          readable(outcome.ttft.at_percentile), readable(outcome.tpot.at_percentile),
                          outcome.meets_targets ? ""
                          : outcome.overloaded  ? "overloaded"
                                                : "misses the targets"});
  }
  return table;
}

void add_launch(const EngineLaunch& launch, Page& page) {
  for (const auto& [role, command, options] : launch.commands) {
    page.blocks.emplace_back(
        Paragraph{fmt::format("Start each {}replica with: {}", role.empty() ? "" : role + " ", command)});
    if (!options.empty()) page.blocks.emplace_back(Paragraph{"The file that it names holds: " + options});
  }
  if (!launch.notes.empty()) page.blocks.emplace_back(Paragraph{joined(launch.notes, " ")});
}

Page serving_page(const ServingJob& job, const ServingResult& result) {
  const Serving& serving = job.serving;
  const ServingOutcome& outcome = result.outcome;
  Page page{"Serving", {Paragraph{serving_verdict(serving, result), true}}};
  if (!result.serves()) {
    page.blocks.insert(page.blocks.end(),
                       {Paragraph{workload_text(job, outcome)}, replica_memory_table(result.memory)});
    return page;
  }
  Figures figures = serving_figures(serving, result);
  figures.push_back({"KV cache", abbreviated(std::floor(result.memory.kv_capacity_tokens)),
                     fmt::format("tokens a replica; {} in use", percent(outcome.kv_usage, 0))});
  figures.push_back({"GPU power", readable(outcome.gpu_power),
                     fmt::format("busy {} of the time", percent(outcome.prefill.share + outcome.decode.share, 0))});
  page.blocks.emplace_back(std::move(figures));
  add_latency_charts(serving, result, page);
  page.blocks.insert(page.blocks.end(), {Paragraph{workload_text(job, outcome)},
                                         Paragraph{limits_text(serving, result)}, latency_table(serving, result)});
  add_interactivity(result, page);
  add_iteration_time(outcome, page);
  page.blocks.emplace_back(replica_memory_table(result.memory));
  if (!result.runners_up.empty()) page.blocks.emplace_back(other_deployments_table(serving, result));
  add_launch(engine_launch(job, result.deployment), page);
  return page;
}

}  // namespace

Figures priced_serving_figures(const Serving& serving, const ServingResult& result, Usd million_tokens) {
  Figures figures = serving_figures(serving, result);
  figures.push_back({"1M output tokens, owned", token_price_text(million_tokens), "with their input"});
  return figures;
}

Chart interactivity_frame() {
  return {"Throughput against each user's speed",
          ChartKind::line,
          {"Output tokens a second, for each user"},
          {"Tokens a second, for each GPU"}};
}

Series interactivity_series(std::string name, const InteractivityCurve& curve) {
  Series series{std::move(name)};
  for (const InteractivityPoint& point : curve) {
    series.points.push_back({point.per_user * units::second, point.per_gpu * units::second,
                             fmt::format("{} at once", with_commas(point.clients))});
  }
  std::ranges::stable_sort(series.points, {}, &Point::x);
  return series;
}

std::string serving_verdict(const Serving& serving, const ServingResult& result) {
  const ServingOutcome& outcome = result.outcome;
  if (!outcome.fits) return "The model does not fit in the GPUs' memory, so nothing is served.";
  if (!result.serves()) return "Every request is too long for the KV cache, so nothing is served.";
  const std::string where = fmt::format("{} ({})", gpus_text(result.deployment.gpus()), summary(result.deployment));
  if (outcome.overloaded) {
    return fmt::format("The service is overloaded: of {}, {} can finish {}.", load_text(serving), where,
                       per_second(outcome.capacity));
  }
  if (result.sized) return fmt::format("Serving {} within the targets takes {}.", load_text(serving), where);
  return fmt::format("On {}, serving {} gives {} output tokens a second{}.", where, load_text(serving),
                     per_second(outcome.output_token_rate),
                     !serving.has_targets()  ? ""
                     : outcome.meets_targets ? ", within the targets"
                                             : ", and misses the targets");
}

Figures serving_figures(const Serving& serving, const ServingResult& result) {
  const ServingOutcome& outcome = result.outcome;
  const Frequency rate = outcome.output_token_rate;
  const double spread = 1 + result.ranges.throughput;
  const bool set_by_load = serving.offered_rate() && !outcome.overloaded;
  const auto latency = [&](const char* name, const ServingLatency& time) {
    return Figure{fmt::format("{} at p{:g}", name, serving.percentile), readable(time.at_percentile),
                  readable(time.mean) + " on average"};
  };
  const auto [fewest, most] = replicas_range(result);
  return {{"Output tokens a second", per_second(rate),
           set_by_load ? per_second(rate / result.deployment.gpus()) + " a GPU"
                       : fmt::format("likely {} to {}", per_second(rate / spread), per_second(rate * spread))},
          latency("TTFT", outcome.ttft),
          latency("TPOT", outcome.tpot),
          {"Replicas", with_commas(result.deployment.replicas),
           summary(result.deployment.layout) +
               (result.sized && fewest < most ? fmt::format("; likely {} to {}", with_commas(fewest), with_commas(most))
                                              : "")}};
}

void add_serving(const Scenario& scenario, const Report& report, Answer& answer) {
  if (!report.serving) return;
  const Transformer& model = *scenario.model;
  const ServingJob job{scenario.cluster, model, *scenario.serving, scenario.seed};
  answer.data.set("model", model_data(model));
  Value& data = answer.data.set("serving", serving_data(job, *report.serving));
  answer.pages.push_back(serving_page(job, *report.serving));

  const CostModel& costs = report.cost.detail->model;
  const std::optional<Usd>& owned = report.cost.million_served_tokens;
  data.set("usd_per_million_output_tokens", owned ? Value(*owned / units::usd) : Value());
  data.set("cost", costs.tokens ? token_cost_data(costs, scenario.finance) : Value());
  if (costs.tokens) answer.pages.push_back(token_cost_page(costs, scenario.finance));
}

}  // namespace flopcast::core
