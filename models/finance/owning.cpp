#include "models/finance/owning.hpp"

#include <algorithm>
#include <utility>

namespace flopcast::core {
namespace {

void add_capex(Ledger& book, const CommonLines& common, OwningLines& owning) {
  const OwningInputs& terms = common.in.owning;
  const TimelineLines& time = common.time;
  book.begin_section("Capex");
  for (Asset& asset : owning.assets) asset.price = add_price(book, common.in, time, asset);
  owning.premises = add_premises(book, common, owning.assets);
  const Formula equipment = sum_over(owning.assets, [](const Asset& asset) { return asset.price.equipment; });
  owning.capex = book.once("capex_usd", "Capex", equipment + owning.premises.facility, Measure::usd, Role::total);
  if (std::ranges::any_of(owning.assets, &Asset::has_quote)) {
    const Formula quoted = sum_over(owning.assets, [&](const Asset& asset) {
      return cost_of_lines(asset, time, [](const PurchaseLine& line) { return line.quoted; });
    });
    const LineId total = book.once("quote_total_usd", "The quote's total", quoted);
    owning.quote = {total, book.once("priced_apart_usd", "What it omits, priced apart, and any change in prices",
                                     owning.capex - total)};
  }
  owning.resale_share = book.once("resale_share_used", "Resale value, over the hardware's price",
                                  when(known(terms.resale_share), terms.resale_share,
                                       power(1 - terms.value_loss_per_year, time.horizon_months / 12)),
                                  Measure::share);
  for (Asset& asset : owning.assets) asset.resale = add_resale(book, time, owning.resale_share, asset);
}

void add_running_costs(Ledger& book, const CommonLines& common, const RentingLines& renting, OwningLines& owning) {
  const auto& [in, time, work] = common;
  book.begin_section("Owning: workings");
  for (Asset& asset : owning.assets) asset.service = add_service(book, in.owning, time, asset);
  const LineId on_site = owning.cluster().service.on_site, working = owning.cluster().service.in_service,
               index = time.cost_index;
  RunningCostLines& running = owning.running;
  running.hosting = add_space_and_power(book, common, owning.premises, owning.cluster().service);

  std::vector<LineId> upkeep;
  for (Asset& asset : owning.assets) {
    asset.upkeep = add_upkeep(book, in.owning, time, asset);
    upkeep.push_back(asset.upkeep.support);
    upkeep.push_back(asset.upkeep.spares);
  }
  upkeep.push_back(
      book.monthly("Software", on_site * index * in.fixed.gpus * in.owning.software_usd_per_gpu_year / 12));
  upkeep.push_back(book.monthly("Other costs", on_site * index * in.owning.other_usd_per_year / 12));
  running.upkeep = book.monthly("Support, spares, software and other", sum_of(upkeep));
  running.staff = book.monthly("Staff, who are a renter's until delivery",
                               on_site * index * work.staff_per_month + (1 - on_site) * renting.staff);
  running.rent = book.monthly(
      "Rent until the cluster works, and for work beyond it",
      (1 - working) * with_growth(in.utilization, work.home_use) * renting.whole_rent + renting.burst_rent);
  running.cloud = book.monthly("Cloud storage and egress until then", (1 - working) * renting.cloud_extras);
  running.total = book.monthly("Running costs",
                               sum_of({running.hosting.energy, running.hosting.space, running.upkeep, running.staff,
                                       running.rent, running.cloud}),
                               Measure::usd, Role::total);
}

void add_depreciation(Ledger& book, const InputLines& in, OwningLines& owning) {
  book.begin_section("Depreciation");
  const LineId facility = owning.premises.facility;
  for (Asset& asset : owning.assets) asset.book_depreciation = add_book_depreciation(book, in.accounting, asset);
  owning.facility_depreciation = book.monthly(
      "Own facility, straight-line",
      straight_line_charge(facility, in.hosting.facility_life_years, owning.cluster().book_depreciation.age));
  for (Asset& asset : owning.assets) asset.tax_depreciation = add_tax_depreciation(book, in.accounting, asset);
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
  add_depreciation(book, common.in, owning);
  const Formula paid =
      sum_over(owning.assets, [](const Asset& asset) { return asset.holding.bought * asset.price.equipment; });
  const Formula deducted = sum_over(owning.assets, [](const Asset& asset) { return asset.deducted; });
  owning.statement = add_statement(book, common, Sourcing::buy, owner_flows(common, owning, paid, deducted));
  return owning;
}

std::vector<GroupFlow> owner_flows(const CommonLines& common, const OwningLines& owning, const Formula& equipment,
                                   const Formula& deducted) {
  const TimelineLines& time = common.time;
  const RunningCostLines& running = owning.running;
  const Formula proceeds =
      sum_over(owning.assets, [](const Asset& asset) { return asset.holding.sold * asset.resale; });
  const Formula taxable = proceeds - deducted - running.total - owning.facility_depreciation;
  return {{CostGroup::equipment, equipment},
          {CostGroup::facility,
           time.first * owning.premises.facility + running.hosting.space - time.last * owning.facility_left},
          {CostGroup::energy, running.hosting.energy},
          {CostGroup::upkeep, running.upkeep},
          {CostGroup::staff, running.staff},
          {CostGroup::rent, running.rent},
          {CostGroup::cloud, running.cloud},
          {CostGroup::resale,
           sum_over(owning.assets, [](const Asset& asset) { return -asset.holding.sold * asset.resale; })},
          {CostGroup::tax, common.work.effective_tax_rate * taxable}};
}

OutlayLines add_outlay(Ledger& book, const CommonLines& common, const OwningLines& owning) {
  const OwningInputs& terms = common.in.owning;
  const HostingInputs& hosting = common.in.hosting;
  const RunningCostLines& running = owning.running;
  book.begin_section("How much rests on prices that the Sources sheet marks as estimates");
  const Formula hardware = sum_over(
      owning.assets, [&](const Asset& asset) { return cost_of_lines(asset, common.time, is_estimated_hardware); });
  Formula estimated = hardware * (1 + terms.hardware_price_change);
  const auto count = [&](LineId input, const Formula& cost) {
    const auto& source = book.line(input).source;
    if (source && source->kind == FigureKind::estimate) estimated = estimated + cost;
  };
  for (const Asset& asset : owning.assets) count(terms.installation_share, asset.price.installation);
  count(hosting.facility_usd_per_kw, owning.premises.facility);
  count(hosting.facility_upkeep_share_per_year, when(owns_facility(hosting), row_total(running.hosting.space), 0));
  count(hosting.electricity_usd_per_kwh, row_total(running.hosting.energy));
  for (const Asset& asset : owning.assets) {
    count(terms.support_share_per_year, row_total(asset.upkeep.support));
    count(terms.spares_share_per_year, row_total(asset.upkeep.spares));
  }
  count(terms.staff_usd_per_year, row_total(running.staff));
  const LineId part = book.once("estimated_usd", "Capex and running costs at estimated prices", estimated);
  const LineId whole = book.once("outlay_usd", "All capex and running costs", owning.capex + row_total(running.total));
  return {whole, book.once("estimated_share", "Share at estimated prices", when(0 < whole, least({1, part / whole}), 0),
                           Measure::share)};
}

}  // namespace flopcast::core
