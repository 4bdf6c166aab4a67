#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>

#include "models/base/format.hpp"
#include "models/finance/purchase.hpp"

// Checks a vendor's quote against the bill of materials.
namespace flopcast::core {
namespace {

// A quoted price is suspect when it is this many times above or below the catalog's.
constexpr double price_tolerance = 2;
// Lines that cost less than this share of the part that their words suggest are accessories, such as power cables.
constexpr double accessory_share = 0.2;

bool near(Usd price, Usd expected) {
  return price * price_tolerance >= expected && price <= expected * price_tolerance;
}

// Cables, disks and the like are sold in other units than the bill counts them in.
bool is_countable(CostCategory category) { return is_node_part(category) || category == CostCategory::network_switch; }

struct Tally {
  double quantity = 0;
  Usd cost;

  Usd unit_price() const { return quantity > 0 ? cost / quantity : Usd{}; }
};

// The quote's lines of one category, and the categories that they pay for.
struct QuotedGroup {
  Tally quoted;
  std::set<CostCategory> covers;
  bool lists_contents = false;
  std::string first_item;
};

class QuoteReview {
 public:
  QuoteReview(const Bill& bill, const Quote& quote) : bill_(bill), quote_(quote) {
    for (const BillLine& line : bill) {
      Tally& tally = needed_[cost_category(line.category)];
      tally.quantity += line.quantity;
      tally.cost += line.cost();
    }
  }

  Purchase purchase(bool complete) {
    result_.findings = quote_.findings;
    keep_quoted_lines();
    fold_free_parts_into_the_host();
    open_bundles();
    for (const auto& [category, group] : groups_) check(category, group);
    check_overlaps();
    check_gpu();
    check_total();
    if (complete) {
      result_.covered = {CostCategory::installation, CostCategory::freight, CostCategory::tax};
    } else {
      add_omitted();
    }
    for (const auto& [category, share] : covered_share_) result_.covered.push_back(category);
    return std::move(result_);
  }

 private:
  void warn(const char* code, std::string message) {
    result_.findings.push_back({Severity::warning, code, std::move(message)});
  }

  CostCategory category_of(const QuoteLine& line) {
    if (line.category) return *line.category;
    if (line.cost() < Usd{}) return CostCategory::discount;
    const CostCategory described = category_described(line.item).value_or(CostCategory::other);
    // A part number, or "8 x H100", in the number and at about the price of whole servers.
    const Tally &hosts = needed_[CostCategory::host], &gpus = needed_[CostCategory::gpu];
    const bool like_servers =
        line.quantity == hosts.quantity && line.quantity != gpus.quantity && near(line.cost(), hosts.cost + gpus.cost);
    return like_servers ? CostCategory::server : described;
  }

  // A server's price may really be one GPU's, which is reported instead.
  std::vector<CostCategory> categories_of_lines() {
    std::vector<CostCategory> categories;
    std::map<CostCategory, Tally> quoted;
    for (const QuoteLine& line : quote_.lines) {
      Tally& tally = quoted[categories.emplace_back(category_of(line))];
      tally.quantity += line.quantity;
      tally.cost += line.cost();
    }
    for (std::size_t i = 0; i < categories.size(); ++i) {
      const QuoteLine& line = quote_.lines[i];
      const CostCategory guess = categories[i];
      if (line.category || !line.includes.empty() ||
          is_any(guess, {CostCategory::gpu, CostCategory::host, CostCategory::server}))
        continue;
      const Usd expected = guess == CostCategory::fabric
                               ? needed_[CostCategory::network_switch].cost + needed_[CostCategory::optics].cost
                               : needed_[guess].cost;
      const bool all_of_them = is_countable(guess) && quoted[guess].quantity >= needed_[guess].quantity;
      if (expected > Usd{} && quoted[guess].cost < accessory_share * expected && !all_of_them)
        categories[i] = CostCategory::other;
    }
    return categories;
  }

  void keep_quoted_lines() {
    const Provenance source{FigureKind::user, std::filesystem::path(quote_.file).filename().string(), ""};
    std::vector<std::string> unmatched;
    Usd unmatched_cost;
    const std::vector<CostCategory> categories = categories_of_lines();
    for (std::size_t i = 0; i < categories.size(); ++i) {
      const QuoteLine& line = quote_.lines[i];
      const CostCategory category = categories[i];
      result_.lines.push_back({category, line.item, line.quantity, line.unit_price, source, true, line.prepaid});
      if (category == CostCategory::other && !line.category && line.includes.empty() && line.cost() != Usd{}) {
        if (unmatched.size() < 3) unmatched.push_back('"' + line.item + '"');
        unmatched_cost += line.cost();
      }
      // A part at no charge is in some other line's price.
      if (line.quantity > 0 && line.unit_price == Usd{} &&
          (line.category || !is_countable(category) || line.quantity >= needed_[category].quantity))
        covered_share_[category] = 1;
      if (line.cost() == Usd{}) continue;
      QuotedGroup& group = groups_[category];
      if (group.first_item.empty()) group.first_item = line.item;
      if (line.cost() >= Usd{}) group.quoted.quantity += line.quantity;
      group.quoted.cost += line.cost();
      group.covers.insert(category);
      group.covers.insert(line.includes.begin(), line.includes.end());
      group.lists_contents = group.lists_contents || !line.includes.empty();
    }
    // Like lines lie together, so that a workbook can sum them as one range.
    std::ranges::stable_sort(result_.lines, {}, [](const PurchaseLine& line) {
      return line.category == CostCategory::server ? CostCategory::gpu : line.category;
    });
    if (unmatched.empty()) return;
    result_.findings.push_back(
        {Severity::note, "quote_unmatched",
         fmt::format(
             "{} of the quote matches no part of the design, such as {}. It is in the capex, and is not resold. If it "
             "replaces a part, name that in a category column.",
             readable(unmatched_cost), joined(unmatched))});
  }

  // A vendor may price the host as a whole server, and list its GPUs and NICs as included.
  void fold_free_parts_into_the_host() {
    const auto host = groups_.find(CostCategory::host);
    if (host == groups_.end()) return;
    for (const CostCategory part : {CostCategory::gpu, CostCategory::nic}) {
      if (!groups_.contains(part) && covered_share_.erase(part) > 0) host->second.covers.insert(part);
    }
  }

  void open_bundles() {
    for (auto& [category, group] : groups_) {
      std::vector<CostCategory> parts;
      if (group.covers.contains(CostCategory::fabric)) parts = {CostCategory::network_switch, CostCategory::optics};
      if (group.covers.contains(CostCategory::server))
        parts.insert(parts.end(), {CostCategory::host, CostCategory::gpu});
      if (group.covers.contains(CostCategory::server) && !group.lists_contents) parts.push_back(CostCategory::nic);
      for (const CostCategory part : parts) {
        if (!groups_.contains(part)) group.covers.insert(part);
      }
    }
  }

  void check_overlaps() {
    for (const auto& [category, group] : groups_) {
      for (const CostCategory part : group.covers) {
        if (part == category || !is_node_part(part) || !groups_.contains(part)) continue;
        warn("quote_overlap", fmt::format("\"{}\" includes the {}, and the quote also charges for \"{}\". Check that "
                                          "nothing is paid for twice.",
                                          group.first_item, name_of(part), groups_.at(part).first_item));
      }
    }
  }

  void check(CostCategory category, const QuotedGroup& group) {
    const bool gpus_in_nodes = category == CostCategory::gpu && group.covers.contains(CostCategory::host) &&
                               group.quoted.quantity != needed_[CostCategory::gpu].quantity;
    const CostCategory counted = category == CostCategory::server || gpus_in_nodes ? CostCategory::host : category;
    Tally expected{needed_[counted].quantity, {}};
    for (const CostCategory part : group.covers) expected.cost += needed_[part].cost;

    const bool lump_sum = group.quoted.quantity == 1 && expected.quantity > 1 && near(group.quoted.cost, expected.cost);
    const bool countable = is_countable(counted) && expected.quantity > 0 && !lump_sum;
    const bool miscounted = countable && std::abs(group.quoted.quantity - expected.quantity) > 1e-6;
    const bool unit_near = countable && near(group.quoted.unit_price(), expected.unit_price());
    const double share = miscounted && unit_near ? group.quoted.quantity / expected.quantity : 1;
    for (const CostCategory part : group.covers) covered_share_[part] += share;

    if (miscounted) {
      warn("quote_miscounted",
           fmt::format("The quote has {} of \"{}\" ({}) and the design needs {}. Check the quantity.",
                       with_commas(group.quoted.quantity), group.first_item, name_of(category),
                       with_commas(expected.quantity)));
    }
    if (expected.cost > Usd{} && !unit_near && !near(group.quoted.cost, expected.cost)) {
      warn_of_price(group, expected, countable);
    }
  }

  void warn_of_price(const QuotedGroup& group, const Tally& expected, bool countable) {
    result_.prices_suspect = true;
    const Usd each = group.quoted.unit_price();
    const double gpus_in_each =
        group.covers.contains(CostCategory::gpu) ? needed_[CostCategory::gpu].quantity / expected.quantity : 0;
    if (countable && gpus_in_each > 1 && near(each * gpus_in_each, expected.unit_price())) {
      return warn(
          "quote_price_per_gpu",
          fmt::format("The quote prices \"{}\" at {}, which looks like one GPU's price: a node of {} costs about "
                      "{} in the catalog. If so, the quote is {} short. Confirm it with the vendor.",
                      group.first_item, readable(each), with_commas(gpus_in_each), readable(expected.unit_price()),
                      readable(group.quoted.cost * (gpus_in_each - 1))));
    }
    const std::string priced = countable ? fmt::format("prices \"{}\" at {} each", group.first_item, readable(each))
                                         : fmt::format("has {} in all for parts such as \"{}\"",
                                                       readable(group.quoted.cost), group.first_item);
    warn("quote_price", fmt::format("The quote {}, far from the catalog's {}. Check the price and what it includes.",
                                    priced, readable(countable ? expected.unit_price() : expected.cost)));
  }

  // A superchip's GPU is also called by its own name.
  void check_gpu() {
    const auto part = std::ranges::find(bill_, BillCategory::gpu, &BillLine::category);
    const std::vector<std::string> wanted = part == bill_.end() ? std::vector<std::string>() : gpus_named(part->item);
    if (wanted.empty()) return;
    for (const PurchaseLine& line : result_.lines) {
      const std::vector<std::string> named = gpus_named(line.item);
      const auto is_wanted = [&](const std::string& gpu) {
        return gpu == wanted.front() || "g" + gpu == wanted.front();
      };
      if (!is_any(line.category, {CostCategory::gpu, CostCategory::server}) || named.empty() ||
          std::ranges::any_of(named, is_wanted))
        continue;
      result_.prices_suspect = true;
      return warn("quote_other_gpu", fmt::format("\"{}\" is not the design's GPU, the {}, whose speed and rent its "
                                                 "price is set against. Change cluster.gpu, or ask for another quote.",
                                                 line.item, part->item));
    }
  }

  void check_total() {
    if (!quote_.stated_total || std::abs((*quote_.stated_total - quote_.total()) / units::usd) <= 1) return;
    warn("quote_total", fmt::format("The quote states a total of {}, but its lines add up to {}, which is what counts "
                                    "here. Look for a line that is missing, or that is not in its total.",
                                    in_full(*quote_.stated_total), in_full(quote_.total())));
  }

  void add_omitted() {
    std::set<CostCategory> missing;
    Usd missing_cost;
    for (PurchaseLine line : purchase_from_catalog(bill_).lines) {
      const auto covered = covered_share_.find(line.category);
      if (covered != covered_share_.end()) line.quantity *= 1 - covered->second;
      if (line.quantity <= 0) continue;
      if (!is_cooling_plant(line)) {
        missing.insert(line.category);
        missing_cost += line.quantity * line.unit_price;
      }
      result_.lines.push_back(std::move(line));
    }
    if (missing.empty()) return;
    std::vector<std::string> words;
    words.reserve(missing.size());
    for (const CostCategory category : missing) words.emplace_back(name_of(category));
    warn("quote_missing",
         fmt::format("The quote omits parts that the design needs ({}). They are priced apart from the catalog, at {}. "
                     "If a line includes them, say so in an includes column, or set finance.quote_is_complete.",
                     joined(words), readable(missing_cost)));
    result_.findings.back().remedies = {{"Take the quote as complete", {{"finance.quote_is_complete", "true"}}}};
  }

  const Bill& bill_;
  const Quote& quote_;
  std::map<CostCategory, Tally> needed_;
  std::map<CostCategory, QuotedGroup> groups_;
  std::map<CostCategory, double> covered_share_;
  Purchase result_;
};

}  // namespace

Purchase purchase_from_quote(const Bill& bill, const Quote& quote, bool complete) {
  return QuoteReview(bill, quote).purchase(complete);
}

}  // namespace flopcast::core
