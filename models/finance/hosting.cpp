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
    return cost_of_lines(asset, common.time, [](const PurchaseLine& line) { return is_premises(line.category); });
  });
  return {hosted,
          book.once("facility_usd", "Own facility, with its cooling plant",
                    when(owns_facility(terms), shell_quoted ? lines : hosted * terms.facility_usd_per_kw + lines, 0))};
}

SpaceAndPowerLines add_space_and_power(Ledger& book, const CommonLines& common, const PremisesLines& premises,
                                       const ServiceLines& cluster) {
  const HostingInputs& terms = common.in.hosting;
  const FixedInputs& fixed = common.in.fixed;
  const LineId index = common.time.cost_index;
  const Formula kw_month = fixed.hours_per_month * fixed.pue * terms.electricity_usd_per_kwh;
  const LineId price =
      book.once("energy_usd_per_kw_month", "Energy for an IT kW, a month",
                when(owns_facility(terms), kw_month, when(terms.power_metered, kw_month, 0)), Measure::price);
  SpaceAndPowerLines lines;
  lines.working_energy = book.monthly("Energy above idle, if every GPU were busy",
                                      cluster.in_service * index * price * (fixed.busy_it_kw - fixed.idle_it_kw));
  lines.energy =
      book.monthly("Energy", cluster.on_site * index * price * fixed.idle_it_kw +
                                 with_growth(common.in.utilization, common.work.home_use) * lines.working_energy);
  lines.space = book.monthly(
      "Colocation, or the upkeep of an own facility",
      cluster.on_site * index *
          when(is_choice(terms.hosting, Hosting::colocation), premises.hosted_kw * terms.colocation_usd_per_kw_month,
               premises.facility * terms.facility_upkeep_share_per_year / 12));
  return lines;
}

}  // namespace flopcast::core
