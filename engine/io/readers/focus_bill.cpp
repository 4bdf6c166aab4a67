#include "engine/io/readers/focus_bill.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "engine/io/json/json.hpp"
#include "engine/io/readers/price_readers.hpp"
#include "models/base/format.hpp"
#include "models/base/percentile.hpp"
#include "models/base/spelling.hpp"
#include "models/hardware/machine.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t most_sku_details_kept = 10'000;
constexpr double largest_bill_figure = 1e12;
// Between two files, a longer time is a bill that is missing, and a shorter one a time with no use.
constexpr Seconds longest_idle_between_bills = 7 * units::day;

struct FocusColumn {
  enum {
    start,
    end,
    category,
    cost,
    quantity,
    unit,
    currency,
    charge_class,
    pricing,
    commitment_status,
    commitment,
    reservation_status,
    details,
    instance_type,
    sku,
    description,
    resource,
    machine
  };
};

std::vector<TableColumn> focus_columns() {
  return {{.names = {"ChargePeriodStart"}, .required = true, .holds_times = true},
          {.names = {"ChargePeriodEnd"}, .required = true, .holds_times = true},
          {{"ChargeCategory"}},
          {{"EffectiveCost"}, true},
          {{"ConsumedQuantity", "UsageQuantity"}, true},
          {{"ConsumedUnit", "UsageUnit"}, true},
          {{"BillingCurrency"}},
          {{"ChargeClass"}},
          {{"PricingCategory"}},
          {{"CommitmentDiscountStatus"}},
          {{"CommitmentDiscountId"}},
          {{"CapacityReservationStatus"}},
          {{"SkuPriceDetails"}},
          {{"InstanceType"}},
          {{"SkuId"}},
          {{"ChargeDescription"}},
          {{"ResourceId"}},
          {{"x_SkuDetails"}}};  // Azure's, which tells the machines of a scale set apart
}

bool focus_cell_is(const TableReader& table, int column, std::string_view word) {
  return normalized(table.text(column)) == word;
}

bool charge_is_described_as(const TableReader& table, std::string_view words) {
  return table.text(FocusColumn::description).find(words) != std::string_view::npos;
}

struct ConsumedUnit {
  std::optional<Seconds> time;
  bool of_one_gpu = false;
};

// Hours, 10 Hours, Instance-Seconds and GPU-Hours are times. GB-Hours and vCPU-Hours are not.
ConsumedUnit consumed_unit(std::string_view text) {
  const std::size_t last = text.find_last_of(" -") + 1;
  const std::optional<Seconds> time = time_unit(text.substr(last));
  const std::string before = normalized(text.substr(0, last));
  if (!time || before.empty() || before == "instance" || before == "node") return {time};
  if (before == "gpu") return {time, true};
  const std::optional<double> block = cell_number(before).value_or(CellNumber{}).with_point;
  return {block > 0.0 && block < 1e6 ? std::optional(*block * *time) : std::nullopt};
}

Pricing pricing_of_row(const TableReader& table) {
  // Before FOCUS 1.1, only the description tells of capacity that was reserved and not used.
  if (focus_cell_is(table, FocusColumn::commitment_status, "unused") ||
      focus_cell_is(table, FocusColumn::reservation_status, "unused") || charge_is_described_as(table, " Unused "))
    return Pricing::unused;
  const std::string category = normalized(table.text(FocusColumn::pricing));
  // The second spellings are those of FOCUS's drafts, which some exports keep.
  if (category == "committed" || category == "commitmentbased" ||
      focus_cell_is(table, FocusColumn::commitment_status, "used"))
    return Pricing::committed;
  if (category == "dynamic" || category == "spot") return Pricing::dynamic;
  return category == "standard" || category == "ondemand" || table.blank(FocusColumn::pricing) ? Pricing::standard
                                                                                               : Pricing::other;
}

double figure_in_bill(TableReader& table, int column) {
  const double figure = table.number(column).value_or(0);
  if (!(std::abs(figure) < largest_bill_figure)) table.refuse(column, "is too large for a bill. Check the column.");
  return figure;
}

// AWS lists an instance's hours again for its link to storage, for services that manage it, and for its reservation.
bool repeats_instance_hours(TableReader& table) {
  const auto described = [&](std::string_view words) { return charge_is_described_as(table, words); };
  return described("Mbps per") || described(" EMR ") || described("EKS Auto Mode") ||
         (described("Reservation") && figure_in_bill(table, FocusColumn::cost) == 0);
}

// Without the quantity and the cost, which a later export may revise. A row with no resource has only its cells.
std::size_t key_of_charge(const TableReader& table) {
  std::string row;
  if (table.blank(FocusColumn::resource)) {
    for (const std::string_view cell : table.cells()) row.append(cell).push_back('\n');
  } else {
    for (const int column :
         {FocusColumn::resource, FocusColumn::machine, FocusColumn::start, FocusColumn::end, FocusColumn::sku,
          FocusColumn::pricing, FocusColumn::commitment, FocusColumn::charge_class})
      row.append(table.text(column)).push_back('\n');
  }
  return std::hash<std::string>{}(row);
}

CurrencyCode currency_of_row(TableReader& table) {
  const bool stated = !table.blank(FocusColumn::currency);
  const std::string_view mark = stated ? table.text(FocusColumn::currency) : table.foreign_currency();
  if (mark.empty()) return CurrencyCode::usd;
  const auto codes = names_of(CurrencyCode{});
  const auto* code = std::ranges::find(codes, normalized(mark), normalized);
  if (code != codes.end()) return static_cast<CurrencyCode>(code - codes.begin());
  if (const std::optional<CurrencyCode> marked = currency_marked(mark)) return *marked;
  table.refuse(stated ? FocusColumn::currency : FocusColumn::cost,
               "is in a currency that Flopcast does not know. Convert the costs to USD.");
  return CurrencyCode::usd;
}

std::optional<TimeSpan> period_of_row(TableReader& table) {
  const std::optional<Seconds> from = table.time(FocusColumn::start), to = table.time(FocusColumn::end);
  if (table.row_refused()) return std::nullopt;
  if (!from || !is_usage_time(*from)) {
    table.refuse(FocusColumn::start, "is no start of a charge. Write one such as 2026-03-04T14:00:00Z.");
  } else if (!to || !is_usage_time(*to) || *to < *from + units::second) {
    table.refuse(FocusColumn::end, "is not after ChargePeriodStart. Keep the times of day in both.");
  }
  return table.row_refused() ? std::nullopt : std::optional(TimeSpan{*from, *to});
}

}  // namespace

const FocusBill::SkuDetails& FocusBill::sku_details(TableReader& table) {
  const std::string json(table.blank(FocusColumn::details) ? "{}" : table.text(FocusColumn::details));
  if (const auto known = details_.find(json); known != details_.end()) return known->second;
  if (details_.size() == most_sku_details_kept) details_.clear();
  SkuDetails details;
  try {
    const Value properties = parse_json(json, "");
    for (const auto& [key, value] : properties.members()) {
      const std::string property = normalized(key);
      if (property == "instancetype") details.instance_type = value.text();
      if (property == "gputype") details.gpu_type = clipped(value.text());
      if (property != "gpucount" || value.is(Value::Type::null)) continue;
      details.gpus =
          value.is(Value::Type::number) ? value.number() : cell_number(value.text()).value_or(CellNumber{}).with_point;
      if (!(details.gpus >= 0.0 && details.gpus <= most_gpus))
        table.refuse(FocusColumn::details, "has a GpuCount that is no count of GPUs. Give a number such as 8.");
    }
  } catch (const InputError&) {
    table.refuse(FocusColumn::details, R"(is not JSON. Write the like of {"GpuCount": 8, "GpuType": "H100"}.)");
  }
  return details_[json] = std::move(details);
}

std::optional<InstanceGpus> FocusBill::gpus_of_row(TableReader& table) {
  const SkuDetails& details = sku_details(table);
  std::optional<InstanceGpus> listed = instances_.of_type(details.instance_type);
  if (!listed) listed = instances_.of_type(table.text(FocusColumn::instance_type));
  if (!listed) listed = instances_.of_type(table.text(FocusColumn::sku));
  if (!listed) listed = instances_.named_in(table.text(FocusColumn::description));
  InstanceGpus gpus = listed.value_or(InstanceGpus{});
  gpus.count = details.gpus.value_or(gpus.count);
  // The instance type may tell more than "A100" does.
  if (!details.gpu_type.empty() && variant_named(details.gpu_type).model != variant_named(gpus.model).model)
    gpus.model = details.gpu_type;
  if (consumed_unit(table.text(FocusColumn::unit)).of_one_gpu) gpus.count = 1;
  return gpus.count > 0 ? std::optional(gpus) : std::nullopt;
}

std::optional<FocusBill::Charge> FocusBill::charge_of_row(TableReader& table, TimeSpan period,
                                                          std::map<std::string, int>& skipped) {
  const auto skip = [&](const char* reason) {
    ++skipped[reason];
    return std::nullopt;
  };
  Charge charge{.period = period,
                .file = files_,
                .pricing = pricing_of_row(table),
                .corrects = focus_cell_is(table, FocusColumn::charge_class, "correction")};
  const std::optional<InstanceGpus> gpus = gpus_of_row(table);
  if (!table.blank(FocusColumn::commitment))
    charge.commitment = std::hash<std::string_view>{}(table.text(FocusColumn::commitment));
  if (charge.pricing != Pricing::unused) {
    if (!gpus) return skip("rows of the bill that name no GPU");
    if (repeats_instance_hours(table)) return skip("rows that list an instance's hours again, for another service");
    // A correction may change only the cost.
    if (!charge.corrects || !table.blank(FocusColumn::quantity)) {
      const std::optional<Seconds> unit = consumed_unit(table.text(FocusColumn::unit)).time;
      if (!unit) return skip("rows of GPU instances whose unit is no time");
      if (table.blank(FocusColumn::quantity))
        table.refuse(FocusColumn::quantity, "is no quantity. Give the time that was used.");
      charge.gpu_time = figure_in_bill(table, FocusColumn::quantity) * gpus->count * *unit;
    }
  }
  if (table.blank(FocusColumn::cost)) table.refuse(FocusColumn::cost, "is no cost. Give the charge's, or 0.");
  charge.cost = figure_in_bill(table, FocusColumn::cost);
  charge.currency = currency_of_row(table);
  if (table.row_refused()) return std::nullopt;
  // Free hours, such as a Capacity Block's, were paid for elsewhere. They are use, and tell no price.
  if (charge.cost == 0 && charge.gpu_time > Seconds{} && !charge.corrects) charge.pricing = Pricing::other;
  charge.key = key_of_charge(table);
  if (gpus) charge.model = models_.number_of(gpus->model, table.row_origin());
  return charge;
}

void FocusBill::read(const TableSource& source, std::map<std::string, int>& skipped) {
  if (!price_list_.empty()) instances_.add(read_price_list(std::exchange(price_list_, {}).path));
  ++files_;
  TableReader table(source, focus_columns());
  std::optional<TimeSpan> covered;
  while (table.next()) {
    if (table.has(FocusColumn::category) && !focus_cell_is(table, FocusColumn::category, "usage")) {
      ++skipped["rows of the bill that are not usage, such as purchases, credits and tax"];
      continue;
    }
    const std::optional<TimeSpan> period = period_of_row(table);
    if (!period) continue;
    const std::optional<Charge> charge = charge_of_row(table, *period, skipped);
    if (charge && count_of(charges_) == most_charges_) {
      throw InputError(
          "",
          fmt::format("the bill has over {} rows for GPUs, which is the limit. Export fewer months, or by the day.",
                      with_commas(most_charges_)),
          table.row_origin());
    }
    if (charge) charges_.push_back(*charge);
    // Other services' hours and days show when no GPU was rented. Their months may reach past the export.
    const bool shows_period = (charge && charge->gpu_time > Seconds{}) || period->length() <= units::day;
    if (shows_period && !focus_cell_is(table, FocusColumn::charge_class, "correction")) covered = period->with(covered);
  }
  if (covered) periods_.push_back(*covered);
}

// Each export of a month so far has the charges of the one before, whose last day was not over. So a charge is taken
// from the file that has most of it. Within one file, equal rows are different charges.
void FocusBill::drop_repeats(std::map<std::string, int>& skipped) {
  struct InFile {
    int file = 0;
    Seconds gpu_time;
  };
  struct Versions {
    InFile latest, fullest;
  };
  std::unordered_map<std::size_t, Versions> versions;
  for (const Charge& charge : charges_) {
    auto& [latest, fullest] = versions[charge.key];
    if (latest.file != charge.file) latest = {charge.file};
    latest.gpu_time += std::max(charge.gpu_time, -charge.gpu_time);
    if (latest.gpu_time >= fullest.gpu_time) fullest = latest;
  }
  const auto dropped =
      std::erase_if(charges_, [&](const Charge& charge) { return versions[charge.key].fullest.file != charge.file; });
  if (dropped > 0) skipped["rows that another file has too"] += static_cast<int>(dropped);
}

void FocusBill::finish(MeasuredUsage& usage) {
  drop_repeats(usage.skipped);
  std::vector<Seconds> lengths;
  std::unordered_map<std::size_t, int> model_of_commitment;
  for (const Charge& charge : charges_) {
    if (charge.corrects || charge.gpu_time <= Seconds{}) continue;
    lengths.push_back(charge.period.length());
    if (charge.commitment != 0) model_of_commitment.try_emplace(charge.commitment, *charge.model);
  }
  if (lengths.empty()) {
    throw InputError(
        "",
        "the bill has no hours of GPUs. A row needs a time in ConsumedUnit, and GpuCount in SkuPriceDetails or a known "
        "instance type. To add types, name the cloud's price list in finance.price_list.");
  }
  std::vector<TimeSpan> periods = periods_;
  join_spans(periods, longest_idle_between_bills);
  const UsageBins empty({periods.front().from, periods.back().to}, units::hour);
  const std::vector<std::string>& models = models_.names();
  std::vector<UsageBins> in_use(models.size(), empty);
  std::map<std::tuple<std::string, Pricing, CurrencyCode>, BilledUse> sums;
  for (const Charge& charge : charges_) {
    const auto committed = model_of_commitment.find(charge.commitment);
    if (!charge.model && committed == model_of_commitment.end()) {
      ++usage.skipped["unused commitments that no GPU drew on"];
      continue;
    }
    const auto overlaps = [&](const TimeSpan& period) {
      return charge.period.from < period.to && period.from < charge.period.to;
    };
    if (charge.corrects && std::ranges::none_of(periods, overlaps)) {
      ++usage.skipped["corrections to periods that the files do not cover"];
      continue;
    }
    const int model = charge.model ? *charge.model : committed->second;
    in_use[model].add(charge.period, charge.gpu_time / charge.period.length());
    BilledUse& sum = sums[{models[model], charge.pricing, charge.currency}];
    sum = {models[model], charge.pricing, charge.currency, sum.gpu_time + charge.gpu_time,
           sum.effective_cost + charge.cost};
  }
  for (const auto& [key, sum] : sums) usage.billed.push_back(sum);

  UsageBins billed = empty;
  for (const TimeSpan& period : periods) billed.add(period);
  const std::vector<double> covered = billed.means();
  std::vector<int> kept;
  for (int bin = 0; bin < count_of(covered); ++bin) {
    if (covered[bin] > 0) kept.push_back(bin);
  }
  usage.curve = empty.curve_of(kept);
  usage.curve.resolution = percentile_in_place(lengths, 0.5);
  for (std::size_t model = 0; model < models.size(); ++model) {
    const std::vector<double> means = in_use[model].means();
    ModelUsage own{models[model], std::vector<double>(kept.size())};
    std::ranges::transform(kept, own.in_use.begin(), [&](int bin) { return means[bin]; });
    if (own.mean_in_use() > 0) usage.curve.models.push_back(std::move(own));
  }
  std::ranges::sort(usage.curve.models, {}, &ModelUsage::name);
}

}  // namespace flopcast::core
