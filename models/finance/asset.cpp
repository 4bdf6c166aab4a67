#include "models/finance/asset.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <map>
#include "models/base/numbers.hpp"
#include "models/finance/finance.hpp"
#include "models/finance/hosting.hpp"

namespace flopcast::core {
namespace {

// A quote's prices stand in its own currency, so that they follow the rate.
std::vector<BillItem> add_bill(Ledger& book, std::optional<LineId> quote_rate, const Purchase& purchase,
                               const Asset& asset) {
  book.begin_section("Bill of materials");
  std::vector<BillItem> bill;
  bill.reserve(purchase.lines.size());
  bool gpu_named = false;
  for (const PurchaseLine& line : purchase.lines) {
    const bool first_gpu = line.category == CostCategory::gpu && !std::exchange(gpu_named, true);
    const std::string item = asset.label(line.item);
    const LineId quantity = book.given("", item, line.quantity, Measure::number, Role::bill);
    const bool foreign = line.quoted && quote_rate;
    const LineId unit_price = book.given(first_gpu && !foreign ? asset.cell_name("gpu_price_usd") : "", item,
                                         line.unit_price / units::usd / (foreign ? book.value(*quote_rate) : 1),
                                         foreign ? Measure::number : Measure::price, Role::bill);
    const Formula cost = foreign ? quantity * unit_price * *quote_rate : quantity * unit_price;
    bill.push_back({line, quantity, unit_price, book.once("", item, cost, Measure::usd, Role::bill)});
  }
  return bill;
}

HoldingLines add_holding(Ledger& book, const TimelineLines& time, const Asset& asset) {
  if (!asset.start_month) return {time.horizon_months, time.first, time.active, time.last};
  book.begin_section(asset.label("When it is held"));
  const LineId start = *asset.start_month;
  const Formula end = asset.end_month ? least({*asset.end_month, time.horizon_months}) : time.horizon_months;
  const LineId months =
      book.once(asset.cell_name("months_held"), asset.label("Months held"), greatest({1, end - start}), Measure::count);
  const auto flag = [&](const char* label, const Formula& holds) {
    return book.monthly(asset.label(label), when(holds, time.first + time.active, 0), Measure::count);
  };
  const Formula age = time.month - start;
  return {months, flag("Its first month", equals(age, 0)), flag("Held", both(0 < age, age <= months)),
          flag("Sold", equals(age, months))};
}

// What is still owed at the sale is paid then.
LineId add_payments(Ledger& book, const OwningInputs& terms, const TimelineLines& time, const Asset& asset) {
  if (terms.payments.empty() || asset.owned()) return asset.holding.bought;
  book.begin_section(asset.label("Payments to the vendor"));
  const Formula age = asset.start_month ? time.month - *asset.start_month : time.month;
  std::vector<LineId> parts;
  parts.reserve(terms.payments.size());
  for (const auto& [month, share] : terms.payments) {
    parts.push_back(book.monthly(fmt::format("Payment {}", parts.size() + 1),
                                 when(equals(age, least({nearest(month), asset.holding.months})), share, 0),
                                 Measure::share));
  }
  return book.monthly(asset.label("Share of the price that is paid"), sum_of(parts), Measure::share, Role::total);
}

std::vector<PrepaidLines> add_prepaid(Ledger& book, const Asset& asset) {
  std::map<std::pair<PrepaidKind, Seconds>, std::vector<LineId>> alike;
  for (const BillItem& item : asset.bill) {
    if (const auto& prepaid = item.line.prepaid) alike[{prepaid->kind, prepaid->term}].push_back(item.cost);
  }
  std::vector<PrepaidLines> groups;
  for (const auto& [prepaid, costs] : alike) {
    const std::string label =
        prepaid.first == PrepaidKind::support ? "Of those, prepaid support" : "Of those, prepaid software";
    groups.push_back({prepaid.first, book.once("", asset.label(label), sum_of(costs)),
                      book.once("", asset.label("Its term in years"), prepaid.second / units::year, Measure::number)});
  }
  return groups;
}

// The longest term of a kind, or `least` if that is longer.
Formula years_prepaid(const PriceLines& price, PrepaidKind kind, const Formula& least) {
  Formula years = least;
  for (const PrepaidLines& group : price.prepaid) {
    if (group.kind == kind) years = greatest({years, group.years});
  }
  return years;
}

// Of the tax year in which it enters service, the months before that.
LineId add_tax_months_gone(Ledger& book, const OwningInputs& terms, const TimelineLines& time, const Asset& asset) {
  constexpr double whole_years_back = 1200;  // keeps the count above zero, since spreadsheets round away from it
  Formula entry = terms.delivery_months + terms.bring_up_months;
  if (asset.start_month) entry = asset.owned() ? whole_years_back - *asset.age_months : *asset.start_month + entry;
  const LineId months = book.once("", asset.label("Months from a tax year's start to its entering service"),
                                  entry + time.first_fiscal_month - 1, Measure::number);
  return book.once("", asset.label("Months of that tax year that are gone by then"),
                   greatest({0, months - 12 * (round_up(months / 12 + 1e-9) - 1)}), Measure::number);
}

// What MACRS has written off by today, of an asset that is already owned.
Formula macrs_share_today(Ledger& book, const std::vector<LineId>& schedule, const Asset& asset, LineId gone) {
  const LineId age = *asset.age_months;
  const LineId years = book.once("", asset.label("Tax years by today"),
                                 when(age + gone < 12, age / (12 - gone), (age + gone) / 12), Measure::number);
  std::vector<LineId> shares;
  shares.reserve(schedule.size());
  for (int year = 0; year < count_of(schedule); ++year) {
    shares.push_back(book.once("", asset.label(fmt::format("Written off by today, of year {}", year + 1)),
                               schedule[year] * greatest({0, least({1, years - year})}), Measure::share));
  }
  return sum_of(shares);
}

}  // namespace

bool Asset::has_quote() const {
  return std::ranges::any_of(bill, [](const BillItem& item) { return item.line.quoted; });
}

Formula Asset::share_of_work(const Formula& share) const { return with_growth(weight ? *weight * share : share, use); }

Asset add_asset(Ledger& book, const OwningInputs& terms, const TimelineLines& time, const PoolInputs& pool,
                const Purchase& purchase) {
  Asset asset{pool};
  asset.bill = add_bill(book, terms.quote_exchange_rate, purchase, asset);
  asset.covered = purchase.covered;
  asset.holding = add_holding(book, time, asset);
  asset.holding.paid = add_payments(book, terms, time, asset);
  return asset;
}

Formula cost_of_lines(const Asset& asset, const TimelineLines& time, bool (*test)(const PurchaseLine&)) {
  std::vector<LineId> costs;
  for (const BillItem& item : asset.bill) {
    if (test(item.line)) costs.push_back(item.cost);
  }
  // The horizon is an input, so it may come to end before the purchase.
  const std::optional<LineId> start = asset.start_month;
  return start && !costs.empty() ? when(*start < time.horizon_months, sum_of(costs), 0) : sum_of(costs);
}

Formula straight_line_charge(LineId cost, LineId years, LineId age) {
  return cost * (least({1, age / 12 / years}) - least({1, previous(age) / 12 / years}));
}

PriceLines add_price(Ledger& book, const InputLines& in, const TimelineLines& time, const Asset& asset) {
  const auto cost = [&](bool (*test)(const PurchaseLine&)) { return cost_of_lines(asset, time, test); };
  std::vector<LineId> parts;
  const auto add_part = [&](const char* name, const char* label, const Formula& formula) {
    return parts.emplace_back(book.once(asset.cell_name(name), asset.label(label), formula));
  };
  const Formula change = 1 + in.owning.hardware_price_change;
  PriceLines price;
  price.hardware =
      add_part("hardware_usd", "Hardware",
               greatest({0, cost([](const PurchaseLine& line) { return is_hardware(line.category); })}) * change);
  if (asset.has_quote()) {
    const Formula services = cost([](const PurchaseLine& line) { return is_service(line.category); });
    const Formula premises = cost([](const PurchaseLine& line) { return is_premises(line.category) && line.quoted; });
    price.quoted_services = add_part("quoted_services_usd", "Services, freight and tax in the quote",
                                     services + when(owns_facility(in.hosting), 0, premises));
  }
  const Formula unquoted = cost([](const PurchaseLine& line) { return is_hardware(line.category) && !line.quoted; });
  const auto add_share = [&](CostCategory category, const char* name, const char* label, LineId share) {
    const bool in_quote = std::ranges::count(asset.covered, category) > 0;
    return add_part(name, label, share * (in_quote ? unquoted * change : price.hardware));
  };
  price.installation =
      add_share(CostCategory::installation, "installation_usd", "Installation", in.owning.installation_share);
  price.freight = add_share(CostCategory::freight, "freight_usd", "Freight", in.owning.freight_share);
  price.sales_tax = add_share(CostCategory::tax, "sales_tax_usd", "Sales tax", in.owning.sales_tax_rate);
  price.equipment = book.once(
      asset.cell_name("equipment_usd"),
      asset.label(asset.owned() ? "Equipment, installed, when it was new" : "Equipment, installed"), sum_of(parts));
  price.resalable = price.hardware;
  if (std::ranges::any_of(asset.bill, [](const BillItem& item) { return item.line.category == CostCategory::other; })) {
    const Formula unmatched = cost([](const PurchaseLine& line) { return line.category == CostCategory::other; });
    price.resalable = book.once("", asset.label("Hardware that can be resold"),
                                greatest({0, price.hardware - greatest({0, unmatched}) * change}));
  }
  price.prepaid = add_prepaid(book, asset);
  Formula depreciable = price.equipment;
  for (const PrepaidLines& group : price.prepaid) depreciable = depreciable - group.cost;
  price.depreciable = price.prepaid.empty()
                          ? price.equipment
                          : book.once("", asset.label("Equipment, less what is prepaid"), depreciable);
  return price;
}

ServiceLines add_service(Ledger& book, const OwningInputs& terms, const TimelineLines& time, const Asset& asset) {
  const HoldingLines& holding = asset.holding;
  const auto share_after = [&](const char* label, const Formula& month) {
    return book.monthly(asset.label(label), holding.held * greatest({0, least({1, time.month - month})}),
                        Measure::number);
  };
  const auto add_warranty = [&](const Formula& delivered) {
    return share_after("Share of the month out of warranty",
                       delivered + years_prepaid(asset.price, PrepaidKind::support, terms.warranty_years) * 12);
  };
  if (asset.owned()) return {holding.held, holding.held, add_warranty(-*asset.age_months), holding.held};
  const Formula delivery = asset.start_month ? *asset.start_month + terms.delivery_months : terms.delivery_months;
  ServiceLines service{share_after("Share of the month on site", delivery),
                       share_after("Share of the month in service", delivery + terms.bring_up_months),
                       add_warranty(delivery)};
  service.unlicensed = asset.price.prepaid.empty()
                           ? service.on_site
                           : share_after("Share of the month with no prepaid software",
                                         delivery + years_prepaid(asset.price, PrepaidKind::software, 0) * 12);
  return service;
}

void add_upkeep(Ledger& book, const OwningInputs& terms, const TimelineLines& time, Asset& asset) {
  const auto add = [&](const char* label, LineId share_of_month, LineId yearly_share) {
    return book.monthly(asset.label(label),
                        share_of_month * time.cost_index * asset.price.hardware * yearly_share / 12);
  };
  asset.running.support = add("Support", asset.service.out_of_warranty, terms.support_share_per_year);
  asset.running.spares = add("Spares", asset.service.on_site, terms.spares_share_per_year);
  asset.running.software = book.monthly(asset.label("Software"), asset.service.unlicensed * time.cost_index *
                                                                     asset.gpus * terms.software_usd_per_gpu_year / 12);
}

void add_book_depreciation(Ledger& book, const AccountingInputs& terms, Asset& asset) {
  const LineId equipment = asset.price.equipment, life = terms.depreciation_years;
  const Formula served = running_total(asset.service.in_service);
  const LineId age = book.monthly(asset.label("Months in service"), asset.owned() ? *asset.age_months + served : served,
                                  Measure::number);
  Formula charge = straight_line_charge(asset.price.depreciable, life, age);
  std::optional<LineId> prepaid;
  if (!asset.price.prepaid.empty()) {
    const LineId on_site =
        book.monthly(asset.label("Months on site"), running_total(asset.service.on_site), Measure::number);
    std::vector<LineId> parts;
    parts.reserve(asset.price.prepaid.size());
    for (const PrepaidLines& group : asset.price.prepaid)
      parts.push_back(
          book.monthly(book.line(group.cost).label, straight_line_charge(group.cost, group.years, on_site)));
    prepaid = book.monthly(asset.label("Prepaid support and software, over their terms"), sum_of(parts));
    charge = charge + *prepaid;
  }
  asset.book_depreciation = {
      age, book.monthly(asset.label("Equipment, straight-line"), asset.owned() ? asset.holding.held * charge : charge),
      prepaid};
  asset.opening.book_value = !asset.owned()
                                 ? equipment
                                 : book.once(asset.cell_name("book_value_usd"), asset.label("Book value today"),
                                             equipment * greatest({0, 1 - *asset.age_months / 12 / life}));
}

void add_tax_depreciation(Ledger& book, const InputLines& in, const TimelineLines& time, Asset& asset) {
  const AccountingInputs& terms = in.accounting;
  const LineId age = asset.book_depreciation.age, equipment = asset.price.equipment, method = terms.tax_depreciation;
  const LineId months_gone = add_tax_months_gone(book, in.owning, time, asset);
  const LineId year = book.monthly(asset.label("Its tax year"),
                                   greatest({1, round_up((age + months_gone) / 12 - 1e-9)}), Measure::count);
  const std::vector<Formula> shares(terms.macrs_schedule.begin(), terms.macrs_schedule.end());
  const LineId share = book.monthly(
      asset.label("Share that MACRS writes off in a month"),
      when(year <= count_of(shares), choose(year, shares) / when(equals(year, 1), 12 - months_gone, 12), 0),
      Measure::share);
  const auto with_prepaid = [&](const Formula& charge) {
    const std::optional<LineId> prepaid = asset.book_depreciation.prepaid_charge;
    return prepaid ? charge + *prepaid : charge;
  };
  const LineId macrs = book.monthly(asset.label("Equipment, MACRS"),
                                    with_prepaid(asset.price.depreciable * asset.service.in_service * share));
  const Formula at_once =
      asset.owned() ? 0 : with_prepaid(when(both(0 < age, equals(previous(age), 0)), asset.price.depreciable, 0));
  LineId& basis = asset.opening.tax_basis = equipment;
  if (asset.owned()) {
    const LineId gone = book.once("", asset.label("Share that MACRS has written off by today"),
                                  macrs_share_today(book, terms.macrs_schedule, asset, months_gone), Measure::share);
    basis = book.once(asset.cell_name("opening_tax_basis_usd"), asset.label("Tax basis today"),
                      when(is_choice(method, TaxDepreciation::macrs), equipment * (1 - gone),
                           when(is_choice(method, TaxDepreciation::immediate), 0, asset.opening.book_value)));
  }
  const LineId write_off =
      book.monthly(asset.label("Equipment, for tax"),
                   when(is_choice(method, TaxDepreciation::macrs), macrs,
                        when(is_choice(method, TaxDepreciation::immediate), at_once, asset.book_depreciation.charge)));
  const char* label = asset.start_month ? "Equipment's tax basis at the sale" : "Equipment's tax basis at the horizon";
  asset.tax_depreciation = {
      write_off, book.once(asset.cell_name("tax_basis_usd"), asset.label(label), basis - row_total(write_off))};
}

LineId add_deduction(Ledger& book, const Asset& asset) {
  return book.monthly(asset.label("Equipment, for tax, with what is left at the sale"),
                      asset.tax_depreciation.write_off + asset.holding.sold * asset.tax_depreciation.basis_at_sale);
}

}  // namespace flopcast::core
