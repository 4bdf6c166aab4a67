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
  std::optional<LineId> start;  // the month; none if it is held for the whole horizon
  LineId months;
  LineId bought, held, sold;  // 1 in the month of payment, in each month after it up to the sale, and in that month
};

struct PriceLines {
  LineId hardware;
  std::optional<LineId> quoted_services;
  LineId installation, freight, sales_tax;
  LineId equipment;  // all of those
};

// Shares of each month.
struct ServiceLines {
  LineId on_site, in_service, out_of_warranty;
};

struct UpkeepLines {
  LineId support, spares;
};

struct BookDepreciationLines {
  LineId age, charge;  // the age is in months of service
};

struct TaxDepreciationLines {
  LineId write_off, basis_at_sale;
};

// A purchase, from its payment to its sale.
struct Asset {
  int number = 1;
  std::vector<BillItem> bill;
  std::vector<CostCategory> covered;  // by its quote
  HoldingLines holding;

  // A workbook lists like with like, so `add_owning` adds each of these for every asset before it goes on to the next.
  PriceLines price;
  LineId resale;
  ServiceLines service;
  UpkeepLines upkeep;
  BookDepreciationLines book_depreciation;
  TaxDepreciationLines tax_depreciation;
  LineId deducted;  // for tax, each month

  // The first asset's cells and labels are plain, and the others' carry their number.
  std::string cell_name(std::string_view name) const;
  std::string label(std::string_view words) const;
  bool has_quote() const;
};

// What an owner holds, in the order of adding.
class AssetRegister {
 public:
  AssetRegister(Ledger& book, const TimelineLines& time) : book_(book), time_(time) {}

  // Paid for in month `start`, and sold in month `end` or at the horizon, whichever is first. One that would start at
  // the horizon or later is never bought. Throws std::invalid_argument unless 0 <= start < end.
  void add_asset(const Purchase& purchase, int start, std::optional<int> end);
  std::vector<Asset> assets() && { return std::move(assets_); }

 private:
  Ledger& book_;
  const TimelineLines& time_;
  std::vector<Asset> assets_;
};

// The cost of the bill's lines that pass a test.
Formula cost_of_lines(const Asset& asset, const TimelineLines& time, bool (*test)(const PurchaseLine&));

template <class Term>
Formula sum_over(std::span<const Asset> assets, Term term) {
  Formula sum = term(assets.front());
  for (const Asset& asset : assets.subspan(1)) sum = sum + term(asset);
  return sum;
}

// The month's part of a cost that is spread over some years of service.
Formula straight_line_charge(LineId cost, LineId years, LineId age);

PriceLines add_price(Ledger& book, const InputLines& in, const TimelineLines& time, const Asset& asset);
// `kept` is the share of its price that hardware keeps over the whole horizon.
LineId add_resale(Ledger& book, const TimelineLines& time, LineId kept, const Asset& asset);
ServiceLines add_service(Ledger& book, const OwningInputs& terms, const TimelineLines& time, const Asset& asset);
UpkeepLines add_upkeep(Ledger& book, const OwningInputs& terms, const TimelineLines& time, const Asset& asset);
BookDepreciationLines add_book_depreciation(Ledger& book, const AccountingInputs& terms, const Asset& asset);
TaxDepreciationLines add_tax_depreciation(Ledger& book, const AccountingInputs& terms, const Asset& asset);
LineId add_deduction(Ledger& book, const Asset& asset);

}  // namespace flopcast::core
