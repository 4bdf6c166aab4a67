#include "engine/present/report/token_cost_views.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/present/report/cost_views.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

std::string volume_text(double millions) {
  const double step = std::pow(10, std::floor(std::log10(millions * 1e6)) - 2);
  return abbreviated(std::round(millions * 1e6 / step) * step);
}

TokenSource cheapest_source(const CostModel& model) {
  return static_cast<TokenSource>(model.value(model.tokens->cheapest));
}

std::vector<TokenSource> priced_sources(const CostModel& model) {
  std::vector<TokenSource> sources(all_token_sources.begin(), all_token_sources.end());
  std::erase_if(sources, [&](TokenSource source) { return !model.figure((*model.tokens)[source].per_million); });
  return sources;
}

struct AtVolume {
  double volume, gpus_held;
  std::vector<double> per_million;  // of each priced source
  TokenSource cheapest;
};

// From 1/256 of the scenario's load to 16 times it.
std::vector<AtVolume> at_other_volumes(const CostModel& model, int steps_per_doubling) {
  constexpr int doublings_down = 8, doublings_up = 4;
  const TokenCostLines& tokens = *model.tokens;
  const std::vector<TokenSource> sources = priced_sources(model);
  const LineId factor = model.inputs.service->volume_factor;
  Trial trial(model.ledger, {factor}, {tokens.cheapest, tokens.gpus_held, tokens.volume},
              static_cast<int>(model.value(model.time.horizon_months)));
  std::vector<AtVolume> points;
  for (int step = -doublings_down * steps_per_doubling; step <= doublings_up * steps_per_doubling; ++step) {
    trial.set(factor, std::exp2(1.0 * step / steps_per_doubling));
    trial.run();
    AtVolume& point = points.emplace_back(AtVolume{trial.value(tokens.volume),
                                                   trial.value(tokens.gpus_held),
                                                   {},
                                                   static_cast<TokenSource>(trial.value(tokens.cheapest))});
    for (const TokenSource source : sources) point.per_million.push_back(trial.value(tokens[source].per_million));
  }
  return points;
}

std::string from_volume(const CostModel& model, LineId line) {
  const std::optional<double> volume = model.figure(line);
  if (!volume) return "never";
  return *volume <= 0 ? "at any volume" : "from about " + volume_text(*volume);
}

Table sources_table(const CostModel& model) {
  const TokenCostLines& tokens = *model.tokens;
  const bool api = model.figure(tokens[TokenSource::api].per_million).has_value();
  Table table{"The same tokens, four ways", {{"Option", false}, {"1M output tokens"}, {"A month"}}};
  if (api) table.columns.push_back({"Beats the API, in tokens a month"});
  for (const TokenSource source : all_token_sources) {
    const TokenOption& option = tokens[source];
    auto& row = table.rows.emplace_back(std::vector{std::string(title_of(source))});
    if (model.figure(option.per_million)) {
      row.insert(row.end(), {token_price_text(model.value(option.per_million) * units::usd),
                             readable(model.ledger, option.per_month)});
      if (api && option.beats_api_from) row.push_back(from_volume(model, *option.beats_api_from));
    } else {
      row.emplace_back("no price");
    }
    row.resize(table.columns.size());
  }
  return table;
}

Table volumes_table(const CostModel& model) {
  Table table{"A million output tokens, at other volumes", {{"Tokens a month"}, {"GPUs held"}}};
  for (const TokenSource source : priced_sources(model)) table.columns.push_back({std::string(title_of(source))});
  table.columns.push_back({"Cheapest", false});
  const std::vector<AtVolume> points = at_other_volumes(model, 1);
  for (std::size_t i = 0; i < points.size(); i += 2) {
    auto& row = table.rows.emplace_back(std::vector{volume_text(points[i].volume), with_commas(points[i].gpus_held)});
    for (const double cost : points[i].per_million) row.push_back(token_price_text(cost * units::usd));
    row.emplace_back(title_of(points[i].cheapest));
  }
  return table;
}

Chart volumes_chart(const CostModel& model) {
  constexpr int steps_per_doubling = 8;
  const TokenCostLines& tokens = *model.tokens;
  Chart chart{"A million output tokens, at each volume",
              ChartKind::line,
              {"Millions of output tokens a month", NumberStyle::plain, true},
              {"Cost", NumberStyle::usd, true}};
  for (const TokenSource source : priced_sources(model)) chart.series.push_back({std::string(title_of(source))});
  for (const AtVolume& point : at_other_volumes(model, steps_per_doubling)) {
    for (std::size_t i = 0; i < chart.series.size(); ++i) {
      if (point.per_million[i] > 0) chart.series[i].points.push_back({point.volume, point.per_million[i]});
    }
  }
  if (const double least = model.value(tokens[cheapest_source(model)].per_million); least > 0)
    chart.marks.push_back({model.value(tokens.volume), least, "This service"});
  return chart;
}

// As the ledger prices the chosen one, but for any trend or price of cached input.
Usd listed_price(const CostModel& model, const ApiTerms::Offer& offer) {
  return offer.output + model.value(model.inputs.service->input_per_output) * offer.input;
}

std::string api_note(const CostModel& model, const ApiTerms& api) {
  if (!api.api_input_price) {
    return "No API price is known for this model. Give finance.api_input_usd_per_million_tokens and "
           "api_output_usd_per_million_tokens.";
  }
  std::string note =
      fmt::format("The API is {}, at {} in and {} out.", api.api_name.empty() ? "the scenario's" : api.api_name,
                  token_price_text(*api.api_input_price), token_price_text(*api.api_output_price));
  std::vector<std::string> others;
  for (const ApiTerms::Offer& offer : api.api_offers) {
    if (offer.name != api.api_name)
      others.push_back(fmt::format("{} {}", offer.provider, token_price_text(listed_price(model, offer))));
  }
  if (others.empty()) return note;
  return fmt::format(
      "{} Others would charge, for a million output tokens and their input: {}. Choose one with "
      "finance.api_provider.",
      note, joined(others));
}

std::string basis_note(const CostModel& model) {
  const TokenCostLines& tokens = *model.tokens;
  std::string note = fmt::format(
      "Each cost covers the input too, and is the steady price before tax that has the option's present cost. The mean "
      "load is {} of the peak. Owning and reserving pay for the nodes that the peak needs (GPUs: {}). On demand "
      "pays for the replicas that each hour needs (GPUs on average: {}).",
      percent(model.value(tokens.mean_load), 0), with_commas(model.value(tokens.gpus_held)),
      rounded(model.value(tokens.gpus_in_use)));
  if (model.figure(tokens[TokenSource::on_demand].per_million)) {
    const std::optional<double> from = model.figure(tokens.buying_beats_on_demand_from);
    note += !from ? " Owning never beats it."
                  : fmt::format(" Owning beats it {}{}.", from_volume(model, tokens.buying_beats_on_demand_from),
                                *from > 0 ? " tokens a month" : "");
  }
  return note;
}

}  // namespace

std::string token_price_text(Usd price) {
  return price > Usd{} && price < 0.1 * units::usd ? in_full(price, 3) : readable(price);
}

std::string token_verdict(const CostModel& model) {
  const TokenCostLines& tokens = *model.tokens;
  std::vector<TokenSource> sources = priced_sources(model);
  std::ranges::stable_sort(sources, {}, [&](TokenSource source) { return model.value(tokens[source].per_million); });
  const auto price = [&](TokenSource source) {
    return token_price_text(model.value(tokens[source].per_million) * units::usd);
  };
  const std::string volume = fmt::format("At {} output tokens a month", volume_text(model.value(tokens.volume)));
  if (sources.size() == 1)
    return fmt::format("{}, {} costs {} a million.", volume, phrase_of(sources.front()), price(sources.front()));
  std::vector<std::string> others;
  for (const TokenSource source : std::span(sources).subspan(1))
    others.push_back(fmt::format("{} {}", phrase_of(source), price(source)));
  return fmt::format("{}, {} is cheapest, at {} a million ({}).", volume, phrase_of(sources.front()),
                     price(sources.front()), joined(others));
}

std::string cheaper_api_text(const CostModel& model, const ApiTerms& api) {
  if (api.api_offers.empty() || api.api_name.empty()) return "";
  const auto listed = [&](const ApiTerms::Offer& offer) { return listed_price(model, offer); };
  const ApiTerms::Offer& lowest = *std::ranges::min_element(api.api_offers, {}, listed);
  const auto dearer = [&](TokenSource source) {
    return model.value((*model.tokens)[source].per_million) * units::usd > listed(lowest);
  };
  if (lowest.name == api.api_name || !std::ranges::all_of(priced_sources(model), dearer)) return "";
  return fmt::format(" {} is listed lower still, at {}.", lowest.name, token_price_text(listed(lowest)));
}

Page token_cost_page(const CostModel& model, const ApiTerms& api) {
  return {"Token cost",
          {Paragraph{token_verdict(model), true}, sources_table(model), Paragraph{basis_note(model)},
           Paragraph{api_note(model, api)}, volumes_chart(model), volumes_table(model)}};
}

Value token_cost_data(const CostModel& model, const ApiTerms& api) {
  const TokenCostLines& tokens = *model.tokens;
  const auto in_tokens = [&](std::optional<LineId> millions) {
    return model.figure(millions) ? Value(model.value(*millions) * 1e6) : Value();
  };
  Value options = Value::object();
  for (const TokenSource source : all_token_sources) {
    const TokenOption& option = tokens[source];
    Value& data = options.set(name_of(source), {});
    if (!model.figure(option.per_million)) continue;
    data = Value::object({{"usd_per_million_output_tokens", model.value(option.per_million)},
                          {"usd_per_month", model.value(option.per_month)}});
    if (option.beats_api_from) data.set("beats_api_from_tokens_per_month", in_tokens(option.beats_api_from));
    if (source == TokenSource::buy)
      data.set("beats_on_demand_from_tokens_per_month", in_tokens(tokens.buying_beats_on_demand_from));
    if (source == TokenSource::api) data.set("name", api.api_name.empty() ? Value() : Value(api.api_name));
  }
  return Value::object({{"cheapest", name_of(cheapest_source(model))},
                        {"output_tokens_per_month", in_tokens(tokens.volume)},
                        {"mean_load", model.value(tokens.mean_load)},
                        {"gpus_held", model.value(tokens.gpus_held)},
                        {"mean_gpus_in_use", model.value(tokens.gpus_in_use)},
                        {"options", options},
                        {"listed_apis", Value::list_of(api.api_offers, [&](const ApiTerms::Offer& offer) {
                           return Value::object(
                               {{"provider", offer.provider},
                                {"usd_per_million_output_tokens", listed_price(model, offer) / units::usd}});
                         })}});
}

}  // namespace flopcast::core
