#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include <filesystem>
#include "engine/io/files/text_file.hpp"
#include "engine/io/readers/price_readers.hpp"
#include "engine/io/readers/quote_columns.hpp"
#include "engine/io/readers/quote_term.hpp"
#include "engine/io/table/table_reader.hpp"
#include "engine/io/table/xlsx_sheets.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t most_quote_lines = 5000, longest_item = 200;
constexpr double largest_figure = 1e12;

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [letters = normalized(text)](std::string_view word) { return letters.find(word) != letters.npos; });
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  std::string letters = normalized(text.substr(0, text.find('(')));
  std::erase_if(letters, [](char letter) { return !is_letter(letter); });
  return std::ranges::count(words, letters) > 0;
}

std::vector<CostCategory> parts_listed(std::string_view text) {
  std::string list(text);
  std::ranges::replace_if(
      list, [](char mark) { return std::string_view(";+|/&").find(mark) != std::string::npos; }, ',');
  std::vector<CostCategory> parts;
  for (const std::string_view phrase : split(list, ',')) {
    // "gpu nic" is two parts, and "storage network" is one.
    const bool one_part = category_described(phrase) == CostCategory::storage_network ||
                          category_described(phrase) == CostCategory::management;
    for (const std::string_view word : one_part ? std::vector{phrase} : split(phrase, ' ')) {
      if (const std::optional<CostCategory> part = category_described(word)) parts.push_back(*part);
    }
  }
  return parts;
}

bool has_quote_header(const TableSource& sheet, const Value& headings) {
  try {
    find_layout(sheet, quote_columns(headings), {});
    return true;
  } catch (const InputError&) {
    return false;  // a cover, or the conditions
  }
}

class QuoteReader : QuoteColumn {
 public:
  QuoteReader(const TableSource& source, const Value& headings)
      : table_(source, quote_columns(headings)), quote_{source.path} {}

  Quote read() {
    while (table_.next()) read_row();
    if (quote_.total() <= Usd{}) {
      throw InputError("",
                       fmt::format("its lines add up to {}. Give each line's item, quantity and unit price.",
                                   with_commas(quote_.total() / units::usd)),
                       file_origin(quote_.file));
    }
    if (!quote_.marked_currency) quote_.marked_currency = currency_in_headings();
    check_unused_columns();
    return std::move(quote_);
  }

 private:
  void find(Severity severity, const char* code, std::string message) {
    quote_.findings.push_back({severity, code, std::move(message)});
  }
  // The first row of a kind speaks for the rest.
  void find_once(bool& found, Severity severity, const char* code, std::string message) {
    if (!std::exchange(found, true)) find(severity, code, std::move(message));
  }

  // An item may be only a line's or a part's number, with its words in a description.
  std::string_view words() const {
    const std::string_view own = table_.text(item);
    return table_.blank(description) || category_described(own) ? own : table_.text(description);
  }

  // Of a total or a section, which may stand in any column.
  std::string_view label() const {
    const auto first = std::ranges::find_if_not(table_.cells(), &std::string_view::empty);
    return !words().empty() || first == table_.cells().end() ? words() : *first;
  }

  // Beside a list price, the unit price has had its discount.
  bool price_is_net() const {
    const std::string& heading = table_.heading(unit_price);
    return mentions(heading, {"net"}) || (table_.has(list_price) && table_.heading(list_price) != heading);
  }

  double share_paid() {
    if (table_.blank(discount) || price_is_net()) return 1;
    const double given = table_.number(discount).value_or(0);
    const bool in_cell = table_.text(discount).ends_with('%');
    const bool in_heading = table_.heading(discount).find('%') != std::string::npos ||
                            mentions(table_.heading(discount), {"pct", "percent"});
    // Under such a heading, 0.15 is how a spreadsheet may have saved 15%.
    const bool clear = given == 0 || in_cell || (in_heading && std::abs(given) >= 1);
    const double share = std::abs(in_cell ? given : given / 100);
    if ((!clear || share > 1) && table_.blank(amount))
      table_.refuse(discount, "could be a share or an amount. Write it as in 15%.");
    return clear ? 1 - share : 1;
  }

  void check_unused_columns() {
    std::vector<std::string> unused = table_.unused_headings();
    std::erase_if(unused, [](const std::string& heading) {
      return !mentions(heading, {"net", "discount", "rebate", "total", "amount"});
    });
    if (!unused.empty() && !table_.has(amount)) {
      find(Severity::warning, "quote_columns",
           fmt::format("The quote's prices are taken from \"{}\", and {} is not used. If that holds what you pay, "
                       "rename it amount or net unit price.",
                       table_.heading(unit_price), joined(unused)));
    }
  }

  std::optional<CurrencyCode> currency_in_headings() const {
    for (const int column : {unit_price, amount}) {
      if (!table_.has(column)) continue;
      const std::string& heading = table_.heading(column);
      if (const auto code = currency_marked(foreign_currency_in(heading))) return code;
      if (mentions(heading, {"usd"}) || heading.find('$') != std::string::npos) return CurrencyCode::usd;
    }
    return currency_in_notes_;
  }

  void note_currency(int column, std::string_view mark) {
    const std::optional<CurrencyCode> code = currency_marked(mark);
    if (!code) return;
    if (quote_.marked_currency.value_or(*code) == *code) {
      quote_.marked_currency = code;
    } else {
      table_.refuse(column, fmt::format("is in {}, and prices above it in {}. Give them all in one currency.",
                                        name_of(*code), name_of(*quote_.marked_currency)));
    }
  }

  // Such as "8 pcs".
  std::optional<double> stated_quantity() {
    const std::string_view cell = table_.text(quantity);
    const std::size_t digits = cell.find_first_not_of("0123456789");
    const bool counted = digits > 0 && digits < 8 &&
                         is_one_of(cell.substr(digits), {"pc", "pcs", "piece", "pieces", "ea", "each", "x", "unit",
                                                         "units", "nos", "st", "stk", "stck", "set", "sets", "lot"}) &&
                         std::ranges::none_of(cell.substr(digits), is_digit);
    return counted ? cell_number(cell.substr(0, digits))->with_point : figure(quantity);
  }

  std::optional<double> figure(int column) {
    if (is_one_of(table_.text(column), {"included", "incl", "free", "nc", "nocharge"})) return 0;
    const std::optional<double> number = table_.number(column);
    if (number && table_.text(column).ends_with('%')) table_.refuse(column, "is a share. Give the amount.");
    if (number && column != quantity) note_currency(column, cell_number(table_.text(column))->currency);
    if (number && std::abs(*number) > largest_figure) table_.refuse(column, "is too large. Give at most 1e12.");
    return number;
  }

  bool row_is_called(std::initializer_list<std::string_view> names) const { return is_one_of(label(), names); }

  void read_stated_total() {
    for (const int column : {amount, unit_price}) {
      if (!cell_number(table_.text(column))) continue;
      if (const std::optional<double> total = figure(column)) quote_.stated_total = *total * units::usd;
      return;
    }
  }

  // Such as "Total excl. VAT" or "Hardware subtotal". With a quantity it is a product that has the word in its name.
  bool mentions_a_total() const { return table_.blank(quantity) && mentions(label(), {"total"}); }

  // How many of the last lines add up to the row's figure; 0 if none do.
  std::size_t lines_summed() {
    const int column = table_.blank(amount) ? unit_price : amount;
    const double stated = cell_number(table_.text(column)) ? figure(column).value_or(0) : 0;
    Usd sum;
    std::size_t lines = 0;
    for (const QuoteLine& line : std::views::reverse(quote_.lines)) {
      sum += line.cost();
      ++lines;
      if (stated > 0 && std::abs(sum / units::usd - stated) <= 1) return lines;
    }
    return 0;
  }

  // A total or a carried sum, in any language. A charge may cost just what the line above it does, so then words count.
  bool is_a_sum() {
    if (!table_.blank(quantity) && !table_.blank(unit_price)) return false;
    const std::size_t lines = lines_summed();
    if (lines != 1) return lines > 1;
    const std::optional<CostCategory> described = category_described(label());
    return table_.blank(quantity) &&
           (mentions_a_total() || (!described && quote_.lines.size() == 1) ||
            (table_.blank(unit_price) && described == category_described(quote_.lines.back().item)));
  }

  // A row of words alone.
  void read_note() {
    const std::string text(clipped(label(), longest_item));
    if (mentions(text, {"leadtime", "lieferzeit"})) quote_.lead_time = text;
    if (mentions(text, {"paymentterms", "zahlungsbedingungen"})) quote_.payment_terms = text;
    if (const auto code = currency_marked(foreign_currency_in(text))) currency_in_notes_ = code;
    optional_section_ = mentions(text, {"optional", "notincluded"});
  }

  // A part of the bundle above it: numbered under that, as 1.2 is under 1, or marked as an item of a list.
  bool is_child() const {
    const std::string_view own = table_.text(position), name = words();
    const bool numbered =
        !parent_.empty() && own.size() > parent_.size() && own.starts_with(parent_) && !is_digit(own[parent_.size()]);
    const bool unnumbered = !parent_.empty() && own.empty();
    return !quote_.lines.empty() &&
           (numbered || unnumbered || name.starts_with('-') || name.starts_with("•") || name.starts_with('>'));
  }

  std::optional<Seconds> stated_term() {
    if (table_.blank(term)) return term_in_words(words());
    if (const std::optional<Seconds> with_unit = term_in_words(table_.text(term))) return with_unit;
    const std::optional<double> number = table_.number(term);
    const std::optional<Seconds> unit = unit_of_term(table_.heading(term));
    if (number && (!unit || *number <= 0 || *number * *unit > 30 * units::year))
      table_.refuse(term, "is no term. Write one such as 3 years or 36 months.");
    return number && unit ? std::optional(*number * *unit) : std::nullopt;
  }

  // A yearly or monthly price is paid for the whole term, unless its amount says otherwise.
  void apply_term(QuoteLine& line, std::optional<double> charged) {
    const std::optional<Seconds> period = period_of_price(line.item + " " + table_.heading(unit_price));
    const std::optional<Seconds> length = stated_term();
    if (table_.row_refused() || (!length && !period)) return;
    if (!length) {
      find_once(
          found_term_, Severity::warning, "quote_term",
          fmt::format(
              "\"{}\" has a yearly or monthly price and no term, so it is paid once. Give the quote a term column.",
              line.item));
    }
    line.prepaid = {prepaid_described(line.item).value_or(PrepaidKind::support),
                    length.value_or(period.value_or(units::year))};
    const double periods = line.prepaid->term / period.value_or(units::year);
    const auto is_charged = [&](double times) {
      return charged && std::abs(line.cost() * times / units::usd - *charged) <= 1;
    };
    if (charged ? is_charged(periods) : period.has_value()) line.unit_price *= periods;
  }

  void read_row() {
    if (row_is_called({"total", "totals", "grandtotal", "quotetotal", "totalusd", "totaldue", "totalprice", "sum",
                       "amountdue", "gesamtsumme", "gesamtbetrag"})) {
      return read_stated_total();
    }
    const bool heading = table_.blank(quantity) && table_.blank(unit_price) && table_.blank(amount);
    if (heading) read_note();
    if (heading || row_is_called({"subtotal"})) return;
    if (optional_section_) {
      return find_once(
          found_optional_, Severity::note, "quote_optional",
          fmt::format("The quote's optional items, such as \"{}\", are left out. Move those that you will buy "
                      "above their heading.",
                      clipped(label())));
    }
    if (is_a_sum()) return;
    if (mentions_a_total()) {
      if (!figure(table_.blank(amount) ? unit_price : amount)) return;
      return table_.refuse(item,
                           "looks like a total, but is not the sum of the lines above it. Remove the row, or give it a "
                           "quantity if it is a charge.");
    }
    read_line();
  }

  void read_line() {
    note_currency(currency, table_.text(currency));
    const std::optional<double> stated = stated_quantity(), each = figure(unit_price), charged = figure(amount);
    const double paid = share_paid();
    const double count = stated.value_or(implied_quantity(paid * each.value_or(0), charged.value_or(0)));
    if (table_.row_refused()) return;
    if (words().empty() && each.value_or(0) == 0 && charged.value_or(0) == 0) return;
    if (words().empty()) return table_.refuse(item, "is blank. Say what the line is for.");
    if (!each && !charged && !is_child())
      return table_.refuse(unit_price, "is no price. Give one, or 0 for a part that is included.");
    if (quote_.lines.size() == most_quote_lines) {
      return table_.refuse_row(fmt::format("a quote may have {} lines. Merge those that are alike.", most_quote_lines));
    }
    QuoteLine line{std::string(clipped(words(), longest_item)), count, paid * each.value_or(0) * units::usd,
                   stated_category(), parts_listed(table_.text(includes))};
    const CostCategory kind =
        (line.category ? line.category : category_described(line.item)).value_or(CostCategory::other);
    // A term or a yearly price marks a service, whatever its name.
    if (kind == CostCategory::services ||
        (kind == CostCategory::other && !line.category && (!table_.blank(term) || period_of_price(line.item))))
      apply_term(line, charged);
    if (line.prepaid) line.category = CostCategory::services;
    if (charged && count != 0) take_amount(line, *charged * units::usd, each.has_value());
    if (table_.blank(quantity) && !charged && line.cost() > Usd{} && is_hardware(kind) && kind != CostCategory::other &&
        kind != CostCategory::discount) {
      return table_.refuse(quantity, "is no quantity. Give one, or 1 for a lump sum.");
    }
    if (line.cost() > Usd{} && kind == CostCategory::discount) {
      return table_.refuse(item,
                           "adds to the total. Write a discount as a negative price, or give the line a category.");
    }
    line.vat = kind == CostCategory::tax && describes_vat(line.item);
    if (line.cost() != Usd{}) {
      const std::string_view own = table_.text(position);
      parent_ = own.empty() || !is_digit(own[0]) || own == words() ? "" : own.substr(0, own.find_last_not_of('.') + 1);
      // A total before VAT or freight is not the last word.
      if (quote_.stated_total) *quote_.stated_total += line.cost();
    }
    quote_.lines.push_back(std::move(line));
  }

  // An amount that is a whole number of unit prices gives the quantity. Any other is a lump sum.
  static double implied_quantity(double each, double charged) {
    const double count = each > 0 ? std::round(charged / each) : 0;
    return count > 1 && count <= 1e9 && std::abs(count * each - charged) < 0.01 ? count : 1;
  }

  // A vendor's broad heading, such as "Networking" or "Services", says less than the item's own words.
  std::optional<CostCategory> stated_category() const {
    const std::optional<CostCategory> stated = category_described(table_.text(category)),
                                      own = category_described(words());
    const bool network_part =
        stated == CostCategory::fabric && own &&
        is_any(*own, {CostCategory::nic, CostCategory::network_switch, CostCategory::optics, CostCategory::storage,
                      CostCategory::storage_network, CostCategory::management});
    const bool service = stated == CostCategory::services && own && is_service(*own);
    return network_part || service ? own : stated;
  }

  // The amount is what the vendor charges, after any discount on the line.
  void take_amount(QuoteLine& line, Usd charged, bool priced) {
    const double difference = std::abs((charged - line.cost()) / units::usd);
    if (priced && difference > std::max(1.0, 0.005 * line.quantity)) {
      find_once(found_amount_, Severity::note, "quote_amount",
                fmt::format("The quote's amount for \"{}\" is {}, and its quantity times its price is {}. "
                            "Amounts are what count here. Check that they are meant to differ.",
                            line.item, with_commas(charged / units::usd), with_commas(line.cost() / units::usd)));
    }
    if (difference > 0) line.unit_price = charged / line.quantity;
  }

  TableReader table_;
  Quote quote_;
  std::string parent_;  // the position of the last priced line
  std::optional<CurrencyCode> currency_in_notes_;
  bool optional_section_ = false;
  bool found_optional_ = false, found_term_ = false, found_amount_ = false;
};

}  // namespace

Quote read_quote(const std::string& path, const Value& headings) {
  const std::string kind = normalized(std::filesystem::path(path).extension().string());
  if (!kind.ends_with("xlsx") && !kind.ends_with("xlsm")) return QuoteReader({path}, headings).read();
  const std::vector<TableSource> sheets = sheets_of_workbook(path);
  std::vector<TableSource> priced = sheets;
  std::erase_if(priced, [&](const TableSource& sheet) { return !has_quote_header(sheet, headings); });
  if (priced.size() > 1) {
    throw InputError(
        "", fmt::format("has prices on {} sheets. Put them on one, or hide those that do not count.", priced.size()),
        file_origin(path));
  }
  return QuoteReader(priced.empty() ? sheets.front() : priced.front(), headings).read();
}

}  // namespace flopcast::core
