#include <algorithm>
#include <array>

#include "models/base/spelling.hpp"
#include "models/finance/purchase.hpp"

namespace flopcast::core {
namespace {

struct Vocabulary {
  Spend category;
  std::string_view words;  // each between spaces
};

// The first that matches wins, so that a "storage server" is storage and a "switch cable" is optics.
constexpr std::array vocabularies = {
    Vocabulary{Spend::discount, " discount rebate credit "},
    Vocabulary{Spend::tax, " tax vat gst duty tariff "},
    Vocabulary{Spend::freight, " freight shipping delivery logistics "},
    Vocabulary{Spend::installation, " installation install deployment integration commissioning racking setup "},
    Vocabulary{Spend::services, " support warranty maintenance service software license licence subscription spare "},
    Vocabulary{Spend::management, " management mgmt oob login head "},
    Vocabulary{Spend::storage, " storage lustre weka vast ddn gpfs beegfs nas filesystem "},
    Vocabulary{Spend::optics, " optic optical transceiver cable cabling dac aoc fiber fibre link "},
    Vocabulary{Spend::network_switch, " switch switches leaf spine quantum spectrum qm9700 qm9790 qm8700 sn5600 "},
    Vocabulary{Spend::building, " building construction "},
    Vocabulary{Spend::facility, " facility cooling cdu chiller "},
    Vocabulary{Spend::host, " host chassis barebone "},
    Vocabulary{Spend::server, " server node system dgx hgx nvl72 "},
    Vocabulary{Spend::nic, " nic hca adapter connectx supernic bluefield "},
    Vocabulary{Spend::gpu,
               " gpu accelerator a100 h100 h200 b200 b300 gb200 l40s rtx mi300x mi325x mi350x mi355x gaudi "},
    Vocabulary{Spend::fabric, " fabric network networking interconnect infiniband "},
};

std::vector<std::string> words_of(std::string_view text) {
  constexpr std::string_view gaps = " \t\n-_/.,;:()&+";
  std::vector<std::string> words;
  for (std::size_t start = text.find_first_not_of(gaps); start != text.npos;) {
    const std::size_t end = text.find_first_of(gaps, start);
    words.push_back(folded(text.substr(start, end - start)));
    start = text.find_first_not_of(gaps, end);
  }
  return words;
}

std::optional<Spend> first_match(std::span<const std::string> words) {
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

std::optional<Spend> spend_described(std::string_view text) {
  const auto names = names_of(Spend{});
  if (const auto* name = std::ranges::find(names, folded(text), folded); name != names.end()) {
    return static_cast<Spend>(name - names.begin());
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
  const std::optional<Spend> found = first_match(head) ? first_match(head) : first_match(words);
  if (found == Spend::facility && (says("build") || says("shell"))) return Spend::building;
  if (found == Spend::optics && (says("power") || says("c13") || says("c19"))) return std::nullopt;
  const bool network = says("switch") || says("switches") || says("network") || says("fabric");
  return found == Spend::storage && network ? Spend::storage_network : found;
}

}  // namespace flopcast::core
