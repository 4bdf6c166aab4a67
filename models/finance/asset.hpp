#pragma once
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/finance/purchase.hpp"
#include "models/finance/timeline.hpp"

namespace flopcast::core {

struct BillItem {
  PurchaseLine line;
  LineId quantity, unit_price, cost;
};

// When an asset is held.
struct HoldingLines {
  LineId months;
  LineId bought, held, sold;  // 1 in its first month, in each month after it up to the sale, and in that month
  LineId paid;                // the share of its price that is paid in each month
};

// Quoted support or software, of one kind and term.
struct PrepaidLines {
  PrepaidKind kind = PrepaidKind::support;
  LineId cost, years;
};

struct PriceLines {
  LineId hardware;
  LineId resalable;  // of that
  std::optional<LineId> quoted_services;
  LineId installation, freight, sales_tax;
  LineId equipment;                   // all of those
  std::vector<PrepaidLines> prepaid;  // among the quoted services
  LineId depreciable;                 // the equipment, less those
};

// Shares of each month.
struct ServiceLines {
  LineId on_site, in_service, out_of_warranty, unlicensed;
};

// Monthly, and apart from what the pools share.
struct PoolCostLines {
  LineId working_energy;  // above idle, if every GPU were busy
  LineId energy, space, support, spares, software;
};

// At the start. Only a pool that is already owned has the first, and one that is bought has its cost for the others.
struct OpeningLines {
  LineId market_value, book_value, tax_basis;
};

struct BookDepreciationLines {
  LineId age, charge;                    // the age is in months of service, any before the start included
  std::optional<LineId> prepaid_charge;  // which is part of the charge
};

struct TaxDepreciationLines {
  LineId write_off, basis_at_sale;
};

// A pool, from its payment or from today to its sale.
struct Asset : PoolInputs {
  std::vector<BillItem> bill;
  std::vector<CostCategory> covered;  // by its quote
  HoldingLines holding;
  std::optional<LineId> weight;  // its capacity over the cluster's mean; none for a lone pool
  std::optional<LineId> use;     // monthly: its utilization over the cluster's mean

  // A workbook lists like with like, so `add_owning` adds each of these for every asset before it goes on to the next.
  PriceLines price;  // when new
  LineId resale;
  OpeningLines opening;
  ServiceLines service;
  PoolCostLines running;
  BookDepreciationLines book_depreciation;
  TaxDepreciationLines tax_depreciation;
  LineId deducted;  // for tax, each month

  bool owned() const { return age_months.has_value(); }
  bool has_quote() const;
  // A share of its month, as one of the whole cluster's at the mean utilization.
  Formula share_of_work(const Formula& share) const;
  // Monthly.
  Formula payment() const { return holding.paid * price.equipment; }
  Formula proceeds() const { return holding.sold * resale; }
};

// With its bill, and when it is held. One that would start at the horizon or later is never bought.
Asset add_asset(Ledger& book, const OwningInputs& terms, const TimelineLines& time, const PoolInputs& pool,
                const Purchase& purchase);

// The cost of the bill's lines that pass a test.
Formula cost_of_lines(const Asset& asset, const TimelineLines& time, bool (*test)(const PurchaseLine&));

// A term may be left out for some.
template <class Term>
Formula sum_over(std::span<const Asset> assets, Term term) {
  std::optional<Formula> sum;
  for (const Asset& asset : assets) {
    if (const std::optional<Formula> own = term(asset)) sum = sum ? *sum + *own : *own;
  }
  return sum.value_or(0);
}

template <class Term>
Formula sum_over_bought(std::span<const Asset> assets, Term term) {
  return sum_over(
      assets, [&](const Asset& asset) { return asset.owned() ? std::nullopt : std::optional<Formula>(term(asset)); });
}

template <class Term>
Formula sum_over_owned(std::span<const Asset> assets, Term term) {
  return sum_over(
      assets, [&](const Asset& asset) { return asset.owned() ? std::optional<Formula>(term(asset)) : std::nullopt; });
}

// The month's part of a cost that is spread over some years of service.
Formula straight_line_charge(LineId cost, LineId years, LineId age);

PriceLines add_price(Ledger& book, const InputLines& in, const TimelineLines& time, const Asset& asset);

ServiceLines add_service(Ledger& book, const OwningInputs& terms, const TimelineLines& time, const Asset& asset);
void add_upkeep(Ledger& book, const OwningInputs& terms, const TimelineLines& time, Asset& asset);
void add_book_depreciation(Ledger& book, const AccountingInputs& terms, Asset& asset);
void add_tax_depreciation(Ledger& book, const InputLines& in, const TimelineLines& time, Asset& asset);
LineId add_deduction(Ledger& book, const Asset& asset);

}  // namespace flopcast::core
