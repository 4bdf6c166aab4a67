#include <algorithm>
#include <array>

#include "models/base/spelling.hpp"
#include "models/finance/purchase.hpp"

namespace flopcast::core {
namespace {

struct Vocabulary {
  CostCategory category;
  std::string_view words;  // each between spaces
};

// The first that matches wins, so that a "storage server" is storage and a "switch cable" is optics.
constexpr std::array vocabularies = {
    Vocabulary{CostCategory::discount, " discount rebate credit "},
    Vocabulary{CostCategory::tax, " tax vat gst duty tariff "},
    Vocabulary{CostCategory::freight, " freight shipping delivery logistics "},
    Vocabulary{CostCategory::installation, " installation install deployment integration commissioning racking setup "},
    Vocabulary{CostCategory::services,
               " support warranty maintenance service software license licence subscription spare "},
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
    Vocabulary{CostCategory::gpu,
               " gpu accelerator a100 h100 h200 b200 b300 gb200 l40s rtx mi300x mi325x mi350x mi355x gaudi "},
    Vocabulary{CostCategory::fabric, " fabric network networking interconnect infiniband "},
};

std::vector<std::string> words_of(std::string_view text) {
  constexpr std::string_view gaps = " \t\n-_/.,;:()&+";
  std::vector<std::string> words;
  for (std::size_t start = text.find_first_not_of(gaps); start != text.npos;) {
    const std::size_t end = text.find_first_of(gaps, start);
    words.push_back(normalized(text.substr(start, end - start)));
    start = text.find_first_not_of(gaps, end);
  }
  return words;
}

std::optional<CostCategory> first_match(std::span<const std::string> words) {
  for (const Vocabulary& vocabulary : vocabularies) {
    for (const std::string& word : words) {
      const std::string singular = word.ends_with('s') ? word.substr(0, word.size() - 1) : word;
      for (const std::string& form : {word, singular}) {
        if (vocabulary.words.find(" " + form + " ") != std::string_view::npos) return vocabulary.category;
      }
    }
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
  if (cabinet) return std::nullopt;
  const std::optional<CostCategory> found = first_match(head) ? first_match(head) : first_match(words);
  if (found == CostCategory::facility && (says("build") || says("shell"))) return CostCategory::building;
  if (found == CostCategory::optics && (says("power") || says("c13") || says("c19"))) return std::nullopt;
  const bool network = says("switch") || says("switches") || says("network") || says("fabric");
  return found == CostCategory::storage && network ? CostCategory::storage_network : found;
}

}  // namespace flopcast::core
