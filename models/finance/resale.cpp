#include "models/finance/resale.hpp"

#include <numbers>

namespace flopcast::core {
namespace {

// Of its price, after so many months from its purchase. A generation of age a is worth exp(-(a / life)^2) of its first
// value: it loses little until its successor ships, and then fast.
Formula share_kept(Ledger& book, const OwningInputs& terms, const TimelineLines& time, const Asset& asset,
                   LineId generation_age, const char* label, const Formula& months) {
  // One that is bought ages from its delivery.
  const LineId years =
      book.once("", asset.label(label), (asset.owned() ? months : greatest({0, months - terms.delivery_months})) / 12,
                Measure::number);
  const LineId by_generation =
      book.once("", asset.label("Share kept by then, by its generation"),
                power(std::numbers::e, -years * (2 * generation_age + years) / power(terms.generation_life_years, 2)),
                Measure::share);
  const LineId by_age =
      book.once("", asset.label("The same, unless a yearly loss is given"),
                when(known(terms.value_loss_per_year), power(1 - terms.value_loss_per_year, years), by_generation),
                Measure::share);
  return when(known(terms.resale_share), power(terms.resale_share, greatest({1e-9, months / time.horizon_months})),
              by_age);
}

LineId add_generation_age(Ledger& book, const OwningInputs& terms, const TimelineLines& time, const Asset& asset) {
  Formula bought = asset.owned() ? time.start_year : time.start_year + terms.delivery_months / 12;
  if (asset.start_month) bought = bought + (asset.owned() ? -*asset.age_months : *asset.start_month) / 12;
  return book.once(asset.cell_name("generation_age_years"), asset.label("Age of its generation on delivery"),
                   greatest({0, bought - asset.release_year}), Measure::number);
}

LineId add_expected_resale(Ledger& book, const OwningInputs& terms, const TimelineLines& time, Asset& asset) {
  const LineId generation_age = add_generation_age(book, terms, time, asset);
  const auto kept = [&](const char* age_label, const char* label, const Formula& months) {
    return book.once("", asset.label(label), share_kept(book, terms, time, asset, generation_age, age_label, months),
                     Measure::share);
  };
  const LineId at_sale = kept("Years of age at the sale", "Share of its price kept at the sale",
                              asset.owned() ? *asset.age_months + asset.holding.months : asset.holding.months);
  Formula resale = at_sale * asset.price.resalable;
  if (asset.owned()) {
    const LineId today = kept("Years of age today", "Share of its price kept today", *asset.age_months);
    asset.opening.market_value =
        book.once(asset.cell_name("market_value_usd"), asset.label("What it would fetch today"),
                  asset.market_value ? *asset.market_value : today * asset.price.hardware);
    if (asset.market_value) resale = when(0 < today, *asset.market_value * at_sale / today, 0);
  }
  return book.once("", asset.label("Resale that is expected"), resale);
}

}  // namespace

LineId add_resale(Ledger& book, const InputLines& in, const TimelineLines& time, std::span<Asset> assets) {
  const OwningInputs& terms = in.owning;
  const auto add_share = [&](const Formula& share) {
    return book.once("resale_share_used", "Resale value, over the hardware's price", share * in.resale_factor,
                     Measure::share);
  };
  const auto set_resale = [&](Asset& asset, const Formula& resale) {
    asset.resale = book.once(asset.cell_name("resale_usd"), asset.label("Resale value"), resale);
  };
  if (Asset& lone = assets.front(); !lone.name) {
    const LineId share = add_share(share_kept(book, terms, time, lone, add_generation_age(book, terms, time, lone),
                                              "Years of age at the sale", time.horizon_months));
    set_resale(lone, share * lone.price.resalable);
    return share;
  }
  book.begin_section("Resale");
  std::vector<LineId> expected;
  for (Asset& asset : assets) expected.push_back(add_expected_resale(book, terms, time, asset));
  const Formula hardware = sum_over(assets, [](const Asset& asset) { return asset.price.resalable; });
  const LineId in_all = book.once("", "Those together, over the hardware's price",
                                  sum_of(expected) / greatest({1, hardware}), Measure::share);
  const LineId share = add_share(in_all);
  for (Asset& asset : assets) set_resale(asset, when(0 < in_all, expected[asset.index] * share / in_all, 0));
  return share;
}

}  // namespace flopcast::core
