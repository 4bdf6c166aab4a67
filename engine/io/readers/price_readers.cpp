#include "engine/io/readers/price_readers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "engine/io/files/text_file.hpp"
#include "engine/io/table/table_reader.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t most_quote_lines = 5000, most_offers = 1'000'000, longest_item = 200;
constexpr double largest_figure = 1e12, lowest_rent = 0.001, highest_rent = 1e4;

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  std::string letters = folded(text.substr(0, text.find('(')));
  std::erase_if(letters, [](char letter) { return !is_letter(letter); });
  return std::ranges::count(words, letters) > 0;
}

std::vector<Spend> parts_listed(std::string_view text) {
  std::string list(text);
  std::ranges::replace_if(
      list, [](char mark) { return std::string_view(";+|/&").find(mark) != std::string::npos; }, ',');
  std::vector<Spend> parts;
  for (const std::string_view phrase : split(list, ',')) {
    // "gpu nic" is two parts, and "storage network" is one.
    const bool one_part =
        spend_described(phrase) == Spend::storage_network || spend_described(phrase) == Spend::management;
    for (const std::string_view word : one_part ? std::vector{phrase} : split(phrase, ' ')) {
      if (const std::optional<Spend> part = spend_described(word)) parts.push_back(*part);
    }
  }
  return parts;
}

class QuoteReader {
 public:
  explicit QuoteReader(const std::string& path)
      : table_({path}, {{{"item", "description", "item description", "product", "name", "part"}, true},
                        {{"quantity", "qty", "units", "count"}, true},
                        {{"unit price", "unit price usd", "unit cost", "unit cost usd", "price each", "price per unit",
                          "net unit price", "price", "price usd"},
                         true},
                        {{"amount", "line total", "extended price", "ext price", "total", "total price", "total usd"}},
                        {{"category", "type", "kind"}},
                        {{"includes", "include", "included", "contains"}}}),
        quote_{path} {}

  Quote read() {
    while (table_.next()) read_row();
    if (quote_.total() <= Usd{}) {
      throw InputError("",
                       fmt::format("its lines add up to {}. Give each line's item, quantity and unit price.",
                                   readable(quote_.total())),
                       file_origin(quote_.file));
    }
    if (!table_.foreign_currency().empty()) {
      quote_.findings.push_back(
          {Severity::warning, "quote_currency",
           fmt::format("The quote has prices in {}, which are read as dollars. Convert them first.",
                       table_.foreign_currency())});
    }
    return std::move(quote_);
  }

 private:
  enum Column { item, quantity, unit_price, amount, category, includes };

  std::optional<double> figure(Column column) {
    if (is_one_of(table_.text(column), {"included", "incl", "free", "nc", "nocharge"})) return 0;
    const std::optional<double> number = table_.number(column);
    if (number && table_.text(column).ends_with('%')) table_.refuse(column, "is a share. Give the amount in dollars.");
    if (number && std::abs(*number) > largest_figure) table_.refuse(column, "is too large. Give at most 1e12.");
    return number;
  }

  bool row_is_called(std::initializer_list<std::string_view> words) const {
    const auto label = std::ranges::find_if_not(table_.cells(), &std::string_view::empty);
    return label != table_.cells().end() && is_one_of(table_.blank(item) ? *label : table_.text(item), words);
  }

  void read_stated_total() {
    for (const Column column : {amount, unit_price}) {
      if (!cell_number(table_.text(column))) continue;
      if (const std::optional<double> total = figure(column)) quote_.stated_total = *total * units::usd;
      return;
    }
  }

  // Such as "Total excl. VAT" or "Hardware subtotal". With a quantity it is a product that has the word in its name.
  bool mentions_a_total() const {
    const auto label = std::ranges::find_if_not(table_.cells(), &std::string_view::empty);
    return table_.blank(quantity) && label != table_.cells().end() &&
           folded(table_.blank(item) ? *label : table_.text(item)).find("total") != std::string::npos;
  }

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
    if (heading || row_is_called({"subtotal"})) return;
    if (mentions_a_total()) return pass_over_total();

    const double count = figure(quantity).value_or(1);
    const std::optional<double> each = figure(unit_price), charged = figure(amount);
    if (table_.row_refused()) return;
    if (table_.text(item).empty()) return table_.refuse(item, "is blank. Say what the line is for.");
    if (!each && !charged) return table_.refuse(unit_price, "is no price. Give one, or 0 for a part that is included.");
    if (quote_.lines.size() == most_quote_lines) {
      return table_.refuse_row(fmt::format("a quote may have {} lines. Merge those that are alike.", most_quote_lines));
    }
    QuoteLine line{std::string(clipped(table_.text(item), longest_item)), count, each.value_or(0) * units::usd,
                   stated_category(), parts_listed(table_.text(includes))};
    if (charged && count != 0) take_amount(line, *charged * units::usd, each.has_value());
    const Spend kind = (line.category ? line.category : spend_described(line.item)).value_or(Spend::other);
    if (table_.blank(quantity) && !charged && line.cost() > Usd{} && is_hardware(kind) && kind != Spend::other &&
        kind != Spend::discount) {
      return table_.refuse(quantity, "is no quantity. Give one, or 1 for a lump sum.");
    }
    if (line.cost() > Usd{} && kind == Spend::discount) {
      return table_.refuse(item,
                           "adds to the total. Write a discount as a negative price, or give the line a category.");
    }
    quote_.lines.push_back(std::move(line));
  }

  // A vendor's broad heading, such as "Networking" or "Services", says less than the item's own words.
  std::optional<Spend> stated_category() const {
    const std::optional<Spend> stated = spend_described(table_.text(category)),
                               own = spend_described(table_.text(item));
    const bool network_part = stated == Spend::fabric && own &&
                              is_any(*own, {Spend::nic, Spend::network_switch, Spend::optics, Spend::storage,
                                            Spend::storage_network, Spend::management});
    const bool service = stated == Spend::services && own && is_service(*own);
    return network_part || service ? own : stated;
  }

  // The amount is what the vendor charges, after any discount on the line.
  void take_amount(QuoteLine& line, Usd charged, bool priced) {
    const double difference = std::abs((charged - line.cost()) / units::usd);
    if (priced && difference > std::max(1.0, 0.005 * line.quantity) && quote_.findings.empty()) {
      quote_.findings.push_back(
          {Severity::note, "quote_amount",
           fmt::format("The quote's amount for \"{}\" is {}, and its quantity times its price is {}. "
                       "Amounts are what count here. Check that they are meant to differ.",
                       line.item, readable(charged), readable(line.cost()))});
    }
    if (difference > 0) line.unit_price = charged / line.quantity;
  }

  TableReader table_;
  Quote quote_;
};

}  // namespace

Quote read_quote(const std::string& path) { return QuoteReader(path).read(); }

PriceList read_price_list(const std::string& path) {
  enum { gpu, gpus, price, spot_price, region };
  TableReader table(
      {path},
      {{{"AcceleratorName"}, true}, {{"AcceleratorCount"}, true}, {{"Price"}, true}, {{"SpotPrice"}}, {{"Region"}}});
  PriceList list{path};
  while (table.next()) {
    if (table.blank(gpu)) continue;
    const double count = table.number(gpus).value_or(0);
    if (count <= 0 && !table.row_refused()) table.refuse(gpus, "is no count of GPUs. Give a number above 0.");
    if (list.offers.size() == most_offers)
      table.refuse_row(
          fmt::format("a price list may have {} offers. Keep the regions that you use.", with_commas(most_offers)));
    if (table.row_refused()) continue;
    // SkyPilot writes nothing, or 0, for a price that it does not know.
    const auto per_gpu = [&](int column) -> std::optional<UsdRate> {
      const double each = table.number(column).value_or(0) / count;
      if (each < 0 || each > highest_rent) table.refuse(column, "is no price. Give an instance's dollars an hour.");
      if (each < lowest_rent) return std::nullopt;
      return each * units::usd / units::hour;
    };
    // Its plain A100 is the one with 40 GB.
    const std::string name(folded(table.text(gpu)) == "a100" ? "A100 40GB" : table.text(gpu));
    list.offers.push_back({name, std::string(table.text(region)), count, {per_gpu(price), per_gpu(spot_price)}});
  }
  if (list.offers.empty())
    throw InputError("", "lists no instance with a GPU. Give SkyPilot's vms.csv.", file_origin(path));
  list.foreign_currency = table.foreign_currency();
  return list;
}

void add_price_readers(Library& library) {
  library.read_quote = [](const FilePath& file, const Value&) {
    return std::make_shared<const Quote>(read_quote(file.path));
  };
  library.read_price_list = [](const FilePath& file, const Value&) {
    return std::make_shared<const PriceList>(read_price_list(file.path));
  };
}

}  // namespace flopcast::core
