#include "models/finance/token_costs.hpp"

#include <fmt/core.h>

#include "models/base/numbers.hpp"
#include "models/finance/cost_basis.hpp"

// Every option's present cost is linear in utilization, so it splits into a price for holding a GPU and a price for
// using it. The service holds whole nodes for its peak, and uses whole replicas hour by hour.
namespace flopcast::core {
namespace {

constexpr std::array gpu_sources = {std::pair{TokenSource::buy, Sourcing::buy},
                                    std::pair{TokenSource::on_demand, Sourcing::on_demand},
                                    std::pair{TokenSource::reserved, Sourcing::reserved}};

// Of one GPU for a month.
struct GpuPrices {
  LineId held, used;
};

Formula gpus_held_by(Ledger& book, LineId replicas, const FixedInputs& fixed, const ServiceInputs& service) {
  const LineId gpus = book.once("", "GPUs of those replicas", replicas * service.replica_gpus, Measure::number);
  const LineId nodes =
      book.once("", "GPUs of their nodes", round_up(gpus / service.node_gpus - replica_slack) * service.node_gpus,
                Measure::count);
  return when(gpus <= fixed.gpus, least({nodes, fixed.gpus}), nodes);
}

void add_service_load(Ledger& book, const InputLines& in, TokenCostLines& lines) {
  const ServiceInputs& service = *in.service;
  book.begin_section("The service's load");
  const LineId needed = book.once("", "Replicas' worth of load at the peak",
                                  service.replicas_needed * service.volume_factor, Measure::number);
  const auto replicas_at = [&](const Formula& load) {
    return greatest({service.least_replicas, round_up(load - replica_slack)});
  };
  lines.replicas = book.once("serving_replicas", "Replicas at the peak", replicas_at(needed), Measure::count);
  lines.gpus_held = book.once("serving_gpus_held", "GPUs held for the peak, in whole nodes",
                              gpus_held_by(book, lines.replicas, in.fixed, service), Measure::count);
  Formula replicas = lines.replicas, load = 1;
  if (const std::vector<LineId>& curve = service.load_curve; !curve.empty()) {
    std::vector<LineId> running;
    running.reserve(curve.size());
    for (const LineId level : curve) {
      running.push_back(book.once("", fmt::format("Replicas in slice {}", running.size() + 1),
                                  replicas_at(needed * level), Measure::count));
    }
    replicas = sum_of(running) / count_of(curve);
    load = sum_of(curve) / count_of(curve);
  }
  lines.gpus_in_use = book.once("serving_gpus_in_use", "GPUs in use, on average",
                                replicas * service.replica_gpus * service.time_share, Measure::number);
  lines.mean_load =
      book.once("serving_mean_load", "Mean load, over the peak", load * service.time_share, Measure::share);
  lines.volume = book.once(
      "serving_million_tokens_per_month", "Millions of output tokens a month",
      service.output_tokens_per_s * service.volume_factor * lines.mean_load * in.fixed.hours_per_month * 3600 / 1e6,
      Measure::count);
}

std::vector<GpuPrices> add_gpu_prices(Ledger& book, const CommonLines& common, const Statements& statements,
                                      LineId months) {
  const LineId utilization = common.in.utilization;
  std::vector<LineId> costs;
  costs.reserve(gpu_sources.size());
  for (const auto& source : gpu_sources) costs.push_back(statements[source.second].present_cost);
  book.begin_section("What if utilization were one higher, for the price of using a GPU");
  const std::vector<LineId> busier = book.what_if(utilization, utilization + 1, costs);

  book.begin_section("A GPU for a month, levelized and before tax");
  const Formula gpu_months = common.in.fixed.gpus * months * (1 - common.work.effective_tax_rate);
  std::vector<GpuPrices> prices;
  for (std::size_t i = 0; i < costs.size(); ++i) {
    const std::string title(title_of(gpu_sources[i].first));
    const LineId used = book.once("", title + ": using it",
                                  when(known(costs[i]), (busier[i] - costs[i]) / gpu_months, none()), Measure::price);
    prices.push_back(
        {book.once("", title + ": holding it",
                   when(known(costs[i]), costs[i] / gpu_months - utilization * used, none()), Measure::price),
         used});
  }
  return prices;
}

LineId add_api_price(Ledger& book, const CommonLines& common, LineId months) {
  const ServiceInputs& service = *common.in.service;
  const TimelineLines& time = common.time;
  book.begin_section("The API");
  const LineId index =
      book.monthly("Index of API prices", time.active * power(1 + service.api_trend_per_year, (time.month - 1) / 12),
                   Measure::factor);
  const auto add = [&](const char* label, const Formula& formula, Measure measure = Measure::price) {
    return book.once("", label, formula, measure);
  };
  const LineId priced =
      add("It has a price", when(both(known(service.api_input), known(service.api_output)), 1, 0), Measure::count);
  const LineId cached =
      add("A million cached tokens", when(known(service.api_cached), service.api_cached, service.api_input));
  const LineId input =
      add("A million input tokens, cached or not",
          when(priced, (1 - service.cached_share) * service.api_input + service.cached_share * cached, 0));
  const LineId level =
      add("Its prices, levelized, over today's", sum_product(index, time.discount) / months, Measure::factor);
  return book.once("api_usd_per_million_output_tokens", "API: a million output tokens, with their input",
                   when(priced, (service.api_output + service.input_per_output * input) * level, none()),
                   Measure::price);
}

// The smallest deployment is the cheapest way to a small volume, and larger ones only repeat it. So an option wins
// first within that one's capacity, or never. Here load is not rounded up to whole replicas.
void add_break_even_volumes(Ledger& book, const InputLines& in, const std::vector<GpuPrices>& prices,
                            TokenCostLines& lines) {
  const ServiceInputs& service = *in.service;
  book.begin_section("Break-even volumes, in millions of output tokens a month");
  const LineId held = book.once("", "GPUs that the smallest deployment holds",
                                gpus_held_by(book, service.least_replicas, in.fixed, service), Measure::count);
  const LineId least_used =
      book.once("", "GPUs that it uses at any volume",
                service.least_replicas * service.replica_gpus * service.time_share, Measure::number);
  const Formula of_replica = lines.volume / (service.replicas_needed * service.volume_factor);
  const LineId of_gpu = book.once("", "Volume of a GPU that is always full",
                                  of_replica / lines.mean_load / service.replica_gpus, Measure::count);
  const LineId most =
      book.once("", "Volume that the smallest deployment can serve",
                nearest(held / service.replica_gpus - 0.5 + replica_slack) * of_replica, Measure::count);
  const auto within_capacity = [&](const Formula& volume) { return when(volume <= most, volume, none()); };

  const LineId api = lines[TokenSource::api].per_million;
  for (std::size_t i = 0; i < prices.size(); ++i) {
    const TokenSource source = gpu_sources[i].first;
    const auto add = [&](const char* label, const Formula& formula, Measure measure) {
      return book.once("", fmt::format("{}: {}", title_of(source), label), formula, measure);
    };
    const LineId margin =
        add("saving on a million tokens, before fixed costs",
            when(both(known(api), known(prices[i].held)), api - prices[i].used / of_gpu, 0), Measure::price);
    const Formula fixed = prices[i].held * held;
    const LineId volume = add(
        "volume that covers those",
        when(0 < margin, greatest({(fixed + prices[i].used * least_used) / api, fixed / margin}), 0), Measure::count);
    lines.options[index_of(source)].beats_api_from = book.once(
        fmt::format("{}_beats_api_from", name_of(source)), fmt::format("{} beats the API from", title_of(source)),
        when(0 < margin, within_capacity(volume), none()), Measure::count);
  }
  const GpuPrices &buy = prices[0], &on_demand = prices[1];
  const LineId saving = book.once("", "What owning saves on using a GPU",
                                  when(known(on_demand.held), on_demand.used - buy.used, 0), Measure::price);
  const LineId gpus = book.once("", "GPUs in use at which that pays",
                                when(0 < saving, (buy.held - on_demand.held) * held / saving, 0), Measure::number);
  const LineId unrounded =
      book.once("", "Own beats on demand that follows the load exactly from",
                when(0 < saving, when(gpus <= least_used, 0, within_capacity(gpus * of_gpu)), none()), Measure::count);
  // Whole replicas on demand cost more, so owning may win at the scenario's own volume all the same.
  const LineId owned = lines[TokenSource::buy].per_million, rented = lines[TokenSource::on_demand].per_million;
  const LineId wins =
      book.once("", "Owning wins at this volume", when(both(known(rented), owned <= rented), 1, 0), Measure::count);
  lines.buying_beats_on_demand_from =
      book.once("buy_beats_on_demand_from", "Own beats on demand from",
                when(known(unrounded), unrounded, when(wins, lines.volume, none())), Measure::count);
}

LineId add_cheapest_source(Ledger& book, const TokenCostLines& lines) {
  std::vector<LineId> costs;
  costs.reserve(lines.options.size());
  for (const TokenSource source : all_token_sources)
    costs.push_back(book.once("", title_of(source), lines[source].per_million, Measure::price));
  const LineId lowest = book.once("", "Lowest cost of a million output tokens", least_of(costs), Measure::price);
  // Text compares as greater than any number, and NaN as nothing, so "none" is never chosen.
  Formula cheapest = static_cast<double>(costs.size() - 1);
  for (std::size_t i = costs.size() - 1; i-- > 0;)
    cheapest = when(costs[i] <= lowest, static_cast<double>(i), cheapest);
  return book.choice("cheapest_tokens", "Cheapest source of the tokens", cheapest, names_of(TokenSource{}));
}

}  // namespace

std::string_view title_of(TokenSource source) { return names("Own", "On demand", "Reserved", "API")[index_of(source)]; }

std::string_view phrase_of(TokenSource source) {
  return names("owning", "renting on demand", "reserving", "the API")[index_of(source)];
}

TokenCostLines add_token_costs(Ledger& book, const CommonLines& common, const Statements& statements) {
  TokenCostLines lines;
  add_service_load(book, common.in, lines);
  const LineId months = book.once("present_months", "Months in the horizon, discounted",
                                  sum_product(common.time.active, common.time.discount), Measure::number);
  const std::vector<GpuPrices> prices = add_gpu_prices(book, common, statements, months);
  const LineId api = add_api_price(book, common, months);

  book.begin_section("The service's tokens, four ways");
  const auto monthly_cost = [&](TokenSource source, LineId price, const Formula& cost) {
    return book.once(fmt::format("{}_serving_usd_per_month", name_of(source)),
                     fmt::format("{}: a month", title_of(source)), when(known(price), cost, none()));
  };
  for (std::size_t i = 0; i < prices.size(); ++i) {
    const TokenSource source = gpu_sources[i].first;
    const LineId cost =
        monthly_cost(source, prices[i].held, prices[i].held * lines.gpus_held + prices[i].used * lines.gpus_in_use);
    lines.options[index_of(source)] = {cost, book.once(fmt::format("{}_usd_per_million_output_tokens", name_of(source)),
                                                       fmt::format("{}: a million output tokens", title_of(source)),
                                                       when(known(cost), cost / lines.volume, none()), Measure::price)};
  }
  lines.options[index_of(TokenSource::api)] = {monthly_cost(TokenSource::api, api, api * lines.volume), api};
  lines.cheapest = add_cheapest_source(book, lines);
  add_break_even_volumes(book, common.in, prices, lines);
  return lines;
}

}  // namespace flopcast::core
