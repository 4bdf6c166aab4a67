#include <algorithm>
#include <array>

#include <boost/algorithm/string/replace.hpp>
#include "models/base/spelling.hpp"
#include "models/finance/purchase.hpp"

namespace flopcast::core {
namespace {

struct Vocabulary {
  CostCategory category;
  std::string_view words;  // each between spaces
};

constexpr std::string_view vat_words = " vat gst hst mwst ust umsatzsteuer mehrwertsteuer tva iva btw moms mva ";
constexpr std::string_view software_words = " software license licence subscription lizenz ";
constexpr std::string_view support_words =
    " support prosupport carepack care smartnet warranty maintenance wartung garantie ";
constexpr std::string_view gpu_words =
    " a100 h100 h200 b200 b300 gb200 gb300 l40s rtx mi300x mi325x mi350x mi355x gaudi ";

// The first that matches wins, so that a "storage server" is storage and a "switch cable" is optics.
constexpr std::array vocabularies = {
    Vocabulary{CostCategory::discount, " discount rebate credit rabatt nachlass remise korting descuento sconto "},
    Vocabulary{CostCategory::tax, vat_words},
    Vocabulary{CostCategory::tax, " tax duty tariff zoll "},
    Vocabulary{CostCategory::freight, " freight shipping delivery logistics versand fracht lieferung livraison "},
    Vocabulary{CostCategory::installation,
               " installation install deployment integration commissioning racking setup burn "},
    Vocabulary{CostCategory::services, software_words},
    Vocabulary{CostCategory::services, support_words},
    Vocabulary{CostCategory::services, " service spare "},
    Vocabulary{CostCategory::management, " management mgmt oob login head "},
    Vocabulary{CostCategory::storage, " storage lustre weka vast ddn gpfs beegfs nas filesystem "},
    Vocabulary{CostCategory::optics, " optic optical transceiver cable cabling dac aoc fiber fibre link "},
    Vocabulary{CostCategory::network_switch,
               " switch switches leaf spine quantum spectrum qm9700 qm9790 qm8700 sn5600 "},
    Vocabulary{CostCategory::building, " building construction "},
    Vocabulary{CostCategory::facility, " facility cooling cdu chiller "},
    Vocabulary{CostCategory::host, " host chassis barebone "},
    Vocabulary{CostCategory::server, " server node system dgx hgx nvl72 "},
    Vocabulary{CostCategory::nic, " nic hca adapter connectx supernic bluefield "},
    Vocabulary{CostCategory::gpu, gpu_words},
    Vocabulary{CostCategory::gpu, " gpu accelerator "},
    Vocabulary{CostCategory::fabric, " fabric network networking interconnect infiniband "},
};

std::vector<std::string> words_of(std::string_view written) {
  constexpr std::string_view gaps = " \t\n-_/.,;:()&+", no_break_space = "\u00A0";
  const std::string text = boost::algorithm::replace_all_copy(std::string(written), no_break_space, " ");
  std::vector<std::string> words;
  for (std::size_t start = text.find_first_not_of(gaps); start != text.npos;) {
    const std::size_t end = text.find_first_of(gaps, start);
    words.push_back(normalized(text.substr(start, end - start)));
    start = text.find_first_not_of(gaps, end);
  }
  return words;
}

bool is_among(const std::string& word, std::string_view words) {
  const std::string singular = word.ends_with('s') ? word.substr(0, word.size() - 1) : word;
  return words.find(" " + word + " ") != words.npos || words.find(" " + singular + " ") != words.npos;
}

bool any_among(std::span<const std::string> said, std::string_view words) {
  return std::ranges::any_of(said, [words](const std::string& word) { return is_among(word, words); });
}

std::optional<CostCategory> first_match(std::span<const std::string> words) {
  for (const Vocabulary& vocabulary : vocabularies) {
    if (any_among(words, vocabulary.words)) return vocabulary.category;
  }
  return std::nullopt;
}

}  // namespace

std::optional<CostCategory> category_described(std::string_view text) {
  const auto names = names_of(CostCategory{});
  if (const auto* name = std::ranges::find(names, normalized(text), normalized); name != names.end()) {
    return static_cast<CostCategory>(name - names.begin());
  }
  const std::vector<std::string> words = words_of(text);
  const auto says = [&words](const char* word) { return std::ranges::count(words, word) > 0; };
  // The thing itself comes before the detail: "GPU server with 8 NICs, 3 years' support".
  std::vector<std::string> head = words_of(text.substr(0, std::min(text.find_first_of(",;(+"), text.find(" - "))));
  head.erase(std::ranges::find_if(head,
                                  [](const std::string& word) {
                                    return word == "with" || word == "w" || word == "for" || word.starts_with("incl");
                                  }),
             head.end());
  const bool cabinet = !head.empty() && (head.back() == "rack" || head.back() == "racks") && !says("nvl72");
  if (cabinet) return says("stack") ? std::optional(CostCategory::installation) : std::nullopt;
  const std::optional<CostCategory> found = first_match(head) ? first_match(head) : first_match(words);
  if (found == CostCategory::facility && (says("build") || says("shell"))) return CostCategory::building;
  if (found == CostCategory::optics && (says("power") || says("c13") || says("c19"))) return std::nullopt;
  const bool network = says("switch") || says("switches") || says("network") || says("fabric");
  return found == CostCategory::storage && network ? CostCategory::storage_network : found;
}

bool describes_vat(std::string_view text) { return any_among(words_of(text), vat_words); }

std::optional<PrepaidKind> prepaid_described(std::string_view text) {
  const std::vector<std::string> words = words_of(text);
  if (any_among(words, software_words)) return PrepaidKind::software;
  return any_among(words, support_words) ? std::optional(PrepaidKind::support) : std::nullopt;
}

std::vector<std::string> gpus_named(std::string_view text) {
  std::vector<std::string> words = words_of(text);
  std::erase_if(words, [](const std::string& word) { return !is_among(word, gpu_words); });
  for (std::string& word : words) {
    if (word.ends_with("0s") && !word.starts_with('l')) word.pop_back();
  }
  return words;
}

}  // namespace flopcast::core
