#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "engine/io/files/text_file.hpp"
#include "engine/io/readers/price_readers.hpp"
#include "engine/io/table/table_reader.hpp"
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

// In the order of QuoteReader::Column.
std::vector<TableColumn> quote_columns() {
  return {{{"item", "description", "item description", "product description", "product", "name", "part"}, true},
          {{"quantity", "qty", "units", "count"}, true},
          {{"net unit price", "unit net price", "unit price", "unit price usd", "unit cost", "unit cost usd",
            "price each", "price per unit", "net price", "price", "price usd", "list price"},
           true,
           "unit price"},
          {{"net amount", "net total", "amount", "line total", "line value", "extended price", "ext price", "total",
            "total price", "total usd"}},
          {{"category", "type", "kind"}},
          {{"includes", "include", "included", "contains"}},
          {{"description", "item description", "product description"}},
          {{"discount", "disc", "discount pct", "discount percent"}},
          {{"list price", "unit list price", "list unit price", "msrp"}}};
}

class QuoteReader {
 public:
  explicit QuoteReader(const std::string& path) : table_({path}, quote_columns()), quote_{path} {}

  Quote read() {
    while (table_.next()) read_row();
    if (quote_.total() <= Usd{}) {
      throw InputError("",
                       fmt::format("its lines add up to {}. Give each line's item, quantity and unit price.",
                                   readable(quote_.total())),
                       file_origin(quote_.file));
    }
    if (!table_.foreign_currency().empty()) {
      find(Severity::warning, "quote_currency",
           fmt::format("The quote has prices in {}, which are read as dollars. Convert them first.",
                       table_.foreign_currency()));
    }
    check_unused_columns();
    return std::move(quote_);
  }

 private:
  enum Column { item, quantity, unit_price, amount, category, includes, description, discount, list_price };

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

  std::optional<double> figure(Column column) {
    if (is_one_of(table_.text(column), {"included", "incl", "free", "nc", "nocharge"})) return 0;
    const std::optional<double> number = table_.number(column);
    if (number && table_.text(column).ends_with('%')) table_.refuse(column, "is a share. Give the amount in dollars.");
    if (number && std::abs(*number) > largest_figure) table_.refuse(column, "is too large. Give at most 1e12.");
    return number;
  }

  bool row_is_called(std::initializer_list<std::string_view> names) const { return is_one_of(label(), names); }

  void read_stated_total() {
    for (const Column column : {amount, unit_price}) {
      if (!cell_number(table_.text(column))) continue;
      if (const std::optional<double> total = figure(column)) quote_.stated_total = *total * units::usd;
      return;
    }
  }

  // Such as "Total excl. VAT" or "Hardware subtotal". With a quantity it is a product that has the word in its name.
  bool mentions_a_total() const { return table_.blank(quantity) && mentions(label(), {"total"}); }

  void pass_over_total() {
    const std::optional<double> stated = figure(table_.blank(amount) ? unit_price : amount);
    if (!stated) return;
    Usd sum;
    for (const QuoteLine& line : std::views::reverse(quote_.lines)) {
      sum += line.cost();
      if (std::abs(sum / units::usd - *stated) <= 1) return;
    }
    table_.refuse(item,
                  "looks like a total, but is not the sum of the lines above it. Remove the row, or give it a quantity "
                  "if it is a charge.");
  }

  void read_row() {
    if (row_is_called({"total", "totals", "grandtotal", "quotetotal", "totalusd", "totaldue", "totalprice", "sum"})) {
      return read_stated_total();
    }
    const bool heading = table_.blank(quantity) && table_.blank(unit_price) && table_.blank(amount);
    if (heading) optional_section_ = mentions(label(), {"optional", "notincluded"});
    if (heading || row_is_called({"subtotal"})) return;
    if (optional_section_) {
      return find_once(
          found_optional_, Severity::note, "quote_optional",
          fmt::format("The quote's optional items, such as \"{}\", are left out. Move those that you will buy "
                      "above their heading.",
                      clipped(label())));
    }
    if (mentions_a_total()) return pass_over_total();

    const std::optional<double> stated = figure(quantity), each = figure(unit_price), charged = figure(amount);
    const double paid = share_paid();
    const double count = stated.value_or(implied_quantity(paid * each.value_or(0), charged.value_or(0)));
    if (table_.row_refused()) return;
    if (words().empty()) return table_.refuse(item, "is blank. Say what the line is for.");
    if (!each && !charged) return table_.refuse(unit_price, "is no price. Give one, or 0 for a part that is included.");
    if (quote_.lines.size() == most_quote_lines) {
      return table_.refuse_row(fmt::format("a quote may have {} lines. Merge those that are alike.", most_quote_lines));
    }
    QuoteLine line{std::string(clipped(words(), longest_item)), count, paid * each.value_or(0) * units::usd,
                   stated_category(), parts_listed(table_.text(includes))};
    if (charged && count != 0) take_amount(line, *charged * units::usd, each.has_value());
    const CostCategory kind =
        (line.category ? line.category : category_described(line.item)).value_or(CostCategory::other);
    if (table_.blank(quantity) && !charged && line.cost() > Usd{} && is_hardware(kind) && kind != CostCategory::other &&
        kind != CostCategory::discount) {
      return table_.refuse(quantity, "is no quantity. Give one, or 1 for a lump sum.");
    }
    if (line.cost() > Usd{} && kind == CostCategory::discount) {
      return table_.refuse(item,
                           "adds to the total. Write a discount as a negative price, or give the line a category.");
    }
    if (kind == CostCategory::tax && mentions(line.item, {"vat", "gst"})) {
      find_once(found_vat_, Severity::warning, "quote_vat",
                fmt::format(
                    "\"{}\" adds {} to the capex, and rents carry no such tax. If you can recover it, remove the line.",
                    line.item, readable(line.cost())));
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
                            line.item, readable(charged), readable(line.cost())));
    }
    if (difference > 0) line.unit_price = charged / line.quantity;
  }

  TableReader table_;
  Quote quote_;
  bool optional_section_ = false;
  bool found_optional_ = false, found_vat_ = false, found_amount_ = false;
};

}  // namespace

Quote read_quote(const std::string& path) { return QuoteReader(path).read(); }

}  // namespace flopcast::core
