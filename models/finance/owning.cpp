#include "models/finance/owning.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include "models/finance/resale.hpp"

namespace flopcast::core {
namespace {

void add_capex(Ledger& book, const CommonLines& common, OwningLines& owning) {
  const TimelineLines& time = common.time;
  book.begin_section("Capex");
  for (Asset& asset : owning.assets) asset.price = add_price(book, common.in, time, asset);
  owning.premises = add_premises(book, common, owning.assets);
  const Formula equipment = sum_over_bought(owning.assets, [](const Asset& asset) { return asset.price.equipment; });
  owning.capex = book.once("capex_usd", "Capex", equipment + owning.premises.facility, Measure::usd, Role::total);
  if (std::ranges::any_of(owning.assets, &Asset::has_quote)) {
    const Formula quoted = sum_over(owning.assets, [&](const Asset& asset) {
      return cost_of_lines(asset, time, [](const PurchaseLine& line) { return line.quoted; });
    });
    const LineId total = book.once("quote_total_usd", "The quote's total", quoted);
    owning.quote = {total, book.once("priced_apart_usd", "What it omits, priced apart, and any change in prices",
                                     owning.capex - total)};
  }
  owning.resale_share = add_resale(book, common.in, time, owning.assets);
}

LineId for_any_pool(Ledger& book, const OwningLines& owning, const char* label, LineId ServiceLines::* share) {
  if (owning.assets.size() == 1) return owning.assets.front().service.*share;
  std::vector<Formula> shares;
  shares.reserve(owning.assets.size());
  for (const Asset& asset : owning.assets) shares.emplace_back(asset.service.*share);
  return book.monthly(label, {Operation::greatest, shares}, Measure::number);
}

void add_running_costs(Ledger& book, const CommonLines& common, const RentingLines& renting, OwningLines& owning) {
  const auto& [in, time, work] = common;
  book.begin_section("Owning: workings");
  for (Asset& asset : owning.assets) asset.service = add_service(book, in.owning, time, asset);
  const LineId on_site = owning.on_site =
      for_any_pool(book, owning, "Share of the month with a pool on site", &ServiceLines::on_site);
  const LineId working = owning.in_service =
      for_any_pool(book, owning, "Share of the month with one in service", &ServiceLines::in_service);
  const LineId index = time.cost_index;
  RunningCostLines& running = owning.running;
  running.hosting = add_space_and_power(book, common, owning.premises, on_site, owning.assets);
  std::vector<LineId> upkeep;
  for (Asset& asset : owning.assets) {
    add_upkeep(book, in.owning, time, asset);
    upkeep.insert(upkeep.end(), {asset.running.support, asset.running.spares, asset.running.software});
  }
  upkeep.push_back(book.monthly("Other costs", on_site * index * in.owning.other_usd_per_year / 12));
  running.upkeep = book.monthly("Support, spares, software and other", sum_of(upkeep));
  running.staff = book.monthly("Staff, who are a renter's until delivery",
                               on_site * index * work.staff_per_month + (1 - on_site) * renting.staff);
  const Formula awaited = sum_over_bought(owning.assets, [](const Asset& asset) {
    return asset.share_of_work(asset.holding.held - asset.service.in_service);
  });
  owning.awaited = book.monthly("Share of the work that waits for the cluster", awaited, Measure::number);
  running.rent = book.monthly("Rent until the cluster works, and for work beyond it",
                              owning.awaited * in.utilization * renting.bridge_rent + renting.burst_rent);
  running.cloud = book.monthly("Cloud storage and egress until then", (1 - working) * renting.cloud_extras);
  running.total = book.monthly("Running costs",
                               sum_of({running.hosting.energy, running.hosting.space, running.upkeep, running.staff,
                                       running.rent, running.cloud}),
                               Measure::usd, Role::total);
}

void add_depreciation(Ledger& book, const InputLines& in, const TimelineLines& time, OwningLines& owning) {
  book.begin_section("Depreciation");
  const LineId facility = owning.premises.facility;
  for (Asset& asset : owning.assets) add_book_depreciation(book, in.accounting, asset);
  const LineId facility_age = owning.has_pools() ? book.monthly("Own facility: months in service",
                                                                running_total(owning.in_service), Measure::number)
                                                 : owning.assets.front().book_depreciation.age;
  owning.facility_depreciation = book.monthly(
      "Own facility, straight-line", straight_line_charge(facility, in.hosting.facility_life_years, facility_age));
  for (Asset& asset : owning.assets) add_tax_depreciation(book, in, time, asset);
  owning.facility_left = book.once("facility_left_usd", "Own facility's book value at the horizon, which is credited",
                                   facility - row_total(owning.facility_depreciation));
  for (Asset& asset : owning.assets) asset.deducted = add_deduction(book, asset);
}

bool is_estimated_hardware(const PurchaseLine& line) {
  return is_hardware(line.category) && line.source.kind == FigureKind::estimate;
}

}  // namespace

std::vector<BillItem> OwningLines::bill() const {
  std::vector<BillItem> items;
  for (const Asset& asset : assets) {
    for (const BillItem& item : asset.bill) items.push_back(item);
  }
  return items;
}

OwningLines add_owning(Ledger& book, const CommonLines& common, const RentingLines& renting,
                       std::vector<Asset> assets) {
  OwningLines owning{std::move(assets)};
  add_capex(book, common, owning);
  add_running_costs(book, common, renting, owning);
  add_depreciation(book, common.in, common.time, owning);
  const Formula paid = sum_over_bought(owning.assets, std::mem_fn(&Asset::payment));
  const Formula deducted = sum_over(owning.assets, [](const Asset& asset) { return asset.deducted; });
  owning.statement = add_statement(book, common, Sourcing::buy, owner_flows(book, common, owning, paid, deducted));
  return owning;
}

std::vector<GroupFlow> owner_flows(Ledger& book, const CommonLines& common, const OwningLines& owning,
                                   const Formula& equipment, const Formula& deducted) {
  const TimelineLines& time = common.time;
  const RunningCostLines& running = owning.running;
  Formula proceeds = sum_over(owning.assets, std::mem_fn(&Asset::proceeds));
  if (owning.has_pools()) proceeds = book.monthly("Proceeds of sales", proceeds);
  const Formula deduction = owning.has_pools() ? book.monthly("Deducted for the equipment", deducted) : deducted;
  Formula taxable = proceeds - deduction - running.total - owning.facility_depreciation;
  if (std::ranges::any_of(owning.assets, &Asset::owned)) {
    // A renter would sell those at once, and pay the tax on the gain.
    const auto total = [&](const char* label, LineId OpeningLines::* line) {
      return book.once("", label,
                       sum_over_owned(owning.assets, [line](const Asset& asset) { return asset.opening.*line; }));
    };
    const LineId value = total("What the pools that are owned would fetch today", &OpeningLines::market_value);
    proceeds = proceeds - time.first * value;
    taxable = taxable - time.first * (value - total("Their tax basis today", &OpeningLines::tax_basis));
  }
  return {{CostGroup::equipment, equipment},
          {CostGroup::facility,
           time.first * owning.premises.facility + running.hosting.space - time.last * owning.facility_left},
          {CostGroup::energy, running.hosting.energy},
          {CostGroup::upkeep, running.upkeep},
          {CostGroup::staff, running.staff},
          {CostGroup::rent, running.rent},
          {CostGroup::cloud, running.cloud},
          {CostGroup::resale, -proceeds},
          {CostGroup::tax, common.work.effective_tax_rate * taxable}};
}

OutlayLines add_outlay(Ledger& book, const CommonLines& common, const OwningLines& owning) {
  const OwningInputs& terms = common.in.owning;
  const HostingInputs& hosting = common.in.hosting;
  const RunningCostLines& running = owning.running;
  book.begin_section("How much rests on prices that the Sources sheet marks as estimates");
  const Formula hardware = sum_over_bought(
      owning.assets, [&](const Asset& asset) { return cost_of_lines(asset, common.time, is_estimated_hardware); });
  std::vector estimated = {book.once("", "Hardware", hardware * (1 + terms.hardware_price_change))};
  const auto count = [&](LineId input, const Formula& cost) {
    const auto& source = book.line(input).source;
    if (source && source->kind == FigureKind::estimate)
      estimated.push_back(book.once("", book.line(input).label, cost));
  };
  count(terms.installation_share,
        sum_over_bought(owning.assets, [](const Asset& asset) { return asset.price.installation; }));
  count(hosting.facility_usd_per_kw, owning.premises.facility);
  count(hosting.facility_upkeep_share_per_year, when(owns_facility(hosting), row_total(running.hosting.space), 0));
  count(hosting.electricity_usd_per_kwh, row_total(running.hosting.energy));
  for (const Asset& asset : owning.assets) {
    count(terms.support_share_per_year, row_total(asset.running.support));
    count(terms.spares_share_per_year, row_total(asset.running.spares));
  }
  count(terms.staff_usd_per_year, row_total(running.staff));
  const LineId part = book.once("estimated_usd", "Capex and running costs at estimated prices", sum_of(estimated));
  const LineId whole = book.once("outlay_usd", "All capex and running costs", owning.capex + row_total(running.total));
  return {whole, book.once("estimated_share", "Share at estimated prices", when(0 < whole, least({1, part / whole}), 0),
                           Measure::share)};
}

}  // namespace flopcast::core
