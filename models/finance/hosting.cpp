#include "models/finance/hosting.hpp"

#include "models/finance/finance.hpp"

namespace flopcast::core {

Formula owns_facility(const HostingInputs& terms) { return is_choice(terms.hosting, Hosting::own_facility); }

PremisesLines add_premises(Ledger& book, const CommonLines& common, std::span<const Asset> assets) {
  const HostingInputs& terms = common.in.hosting;
  const LineId hosted =
      book.once("hosted_kw", "Power rented or built, kW",
                when(known(terms.contracted_kw), terms.contracted_kw, common.in.fixed.peak_kw), Measure::number);
  bool shell_quoted = false;
  for (const Asset& asset : assets) {
    for (const BillItem& item : asset.bill) shell_quoted = shell_quoted || item.line.category == CostCategory::building;
  }
  const Formula lines = sum_over(assets, [&](const Asset& asset) {
    return Formula(book.once(
        "", asset.label("The bill's lines for a facility"),
        cost_of_lines(asset, common.time, [](const PurchaseLine& line) { return is_premises(line.category); })));
  });
  return {hosted,
          book.once("facility_usd", "Own facility, with its cooling plant",
                    when(owns_facility(terms), shell_quoted ? lines : hosted * terms.facility_usd_per_kw + lines, 0))};
}

SpaceAndPowerLines add_space_and_power(Ledger& book, const CommonLines& common, const PremisesLines& premises,
                                       LineId on_site, std::span<Asset> assets) {
  const HostingInputs& terms = common.in.hosting;
  const FixedInputs& fixed = common.in.fixed;
  const LineId index = common.time.cost_index;
  const Formula kw_month = fixed.hours_per_month * terms.pue * terms.electricity_usd_per_kwh;
  const LineId price =
      book.once("energy_usd_per_kw_month", "Energy for an IT kW, a month",
                when(owns_facility(terms), kw_month, when(terms.power_metered, kw_month, 0)), Measure::price);
  for (Asset& asset : assets) {
    PoolCostLines& own = asset.running;
    own.working_energy = book.monthly(asset.label("Energy above idle, if every GPU were busy"),
                                      asset.service.in_service * index * price * (asset.busy_it_kw - asset.idle_it_kw));
    own.energy =
        book.monthly(asset.label("Energy"), asset.service.on_site * index * price * asset.idle_it_kw +
                                                with_growth(common.in.utilization, asset.use) * own.working_energy);
  }
  const char* label = "Colocation, or the upkeep of an own facility";
  const Formula rents = is_choice(terms.hosting, Hosting::colocation);
  const Formula whole_site = on_site * index *
                             book.once("", "Space for the whole site, a month",
                                       when(rents, premises.hosted_kw * terms.colocation_usd_per_kw_month,
                                            premises.facility * terms.facility_upkeep_share_per_year / 12));
  if (Asset& lone = assets.front(); !lone.name)
    return {lone.running.energy, lone.running.space = book.monthly(label, whole_site)};
  // Without a contract for the whole site, each pool's space is rented while it is there.
  const LineId by_pool = book.once("", "Space is rented pool by pool",
                                   when(known(terms.contracted_kw), 0, when(rents, 1, 0)), Measure::count);
  for (Asset& asset : assets) {
    asset.running.space =
        book.monthly(asset.label("Colocation"),
                     by_pool * asset.service.on_site * index * asset.peak_kw * terms.colocation_usd_per_kw_month);
  }
  return {book.monthly("Energy", sum_over(assets, [](const Asset& asset) { return asset.running.energy; })),
          book.monthly(label, (1 - by_pool) * whole_site +
                                  sum_over(assets, [](const Asset& asset) { return asset.running.space; }))};
}

}  // namespace flopcast::core
