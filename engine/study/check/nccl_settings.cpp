#include "engine/study/check/nccl_settings.hpp"

#include <algorithm>
#include <charconv>

#include "models/base/format.hpp"
#include "models/base/numbers.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

std::string_view setting(const NcclSettings& settings, std::string_view name) {
  const auto found = settings.find(name);
  return found == settings.end() ? std::string_view() : found->second;
}

// "ring,tree;allreduce:^tree": a list for every collective, then lists for single ones. ^ excludes.
std::string_view list_for(std::string_view value, Collective collective) {
  std::string_view chosen;
  for (const std::string_view part : split(value, ';')) {
    const std::size_t colon = part.find(':');
    if (colon == std::string_view::npos) {
      if (chosen.empty()) chosen = part;
    } else if (normalized(part.substr(0, colon)) == normalized(name_of(collective))) {
      chosen = part.substr(colon + 1);
    }
  }
  return trimmed(chosen);
}

// `meaning` gives what a word of the list stands for.
template <class Choice, class Meaning>
void narrow(std::vector<Choice>& choices, std::string_view list, Meaning meaning) {
  const bool excludes = list.starts_with('^');
  std::vector<Choice> listed;
  for (const std::string_view word : split(list.substr(excludes ? 1 : 0), ',')) {
    if (const std::optional<Choice> choice = meaning(normalized(word), excludes)) listed.push_back(*choice);
  }
  if (!listed.empty())
    std::erase_if(choices, [&](Choice choice) { return (std::ranges::count(listed, choice) > 0) == excludes; });
}

std::optional<Algorithm> algorithm_called(const std::string& word, bool excludes) {
  if (word.starts_with("collnet")) return Algorithm::in_network;
  if (word == "pat" && !excludes) return Algorithm::ring;  // not modelled, and the same at large sizes
  return word == "nvlstree" ? Algorithm::nvls_tree : named<Algorithm>(word);
}

std::optional<Protocol> protocol_called(const std::string& word, bool /*excludes*/) {
  for (const Protocol protocol : Tuning{}.protocols) {
    if (normalized(name_of(protocol)) == word) return protocol;
  }
  return std::nullopt;
}

}  // namespace

Tuning Tuning::without(Algorithm algorithm) const {
  Tuning rest = *this;
  std::erase(rest.algorithms, algorithm);
  return rest;
}

bool is_set(const NcclSettings& settings, std::string_view name, std::string_view value) {
  return normalized(setting(settings, name)) == normalized(value);
}

std::optional<int> number_set(const NcclSettings& settings, std::string_view name) {
  const std::string_view text = setting(settings, name);
  int number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

std::string assignments(const NcclSettings& settings, std::initializer_list<std::string_view> names) {
  std::vector<std::string> words;
  for (const std::string_view name : names) {
    if (settings.contains(name)) words.push_back(std::string(name).append("=").append(setting(settings, name)));
  }
  return joined(words, " ");
}

Tuning forced_tuning(const NcclSettings& settings, Collective collective) {
  Tuning tuning;
  const std::string_view algorithms = list_for(setting(settings, "NCCL_ALGO"), collective);
  narrow(tuning.algorithms, algorithms, algorithm_called);
  narrow(tuning.protocols, list_for(setting(settings, "NCCL_PROTO"), collective), protocol_called);
  return tuning;
}

std::optional<int> nics_named(const NcclSettings& settings) {
  const std::string_view list = setting(settings, "NCCL_IB_HCA");
  if (list.empty() || list.starts_with('^')) return std::nullopt;
  const std::vector<std::string_view> names = split(list, ',');
  // Otherwise a name is a prefix, as mlx5 is of all.
  const auto is_one_device = [](std::string_view name) {
    name = name.substr(0, name.find(':'));
    const std::size_t stem = name.find_last_not_of("0123456789");
    return stem != std::string_view::npos && stem + 1 < name.size() && name[stem] == '_';
  };
  if (!list.starts_with('=') && !std::ranges::all_of(names, is_one_device)) return std::nullopt;
  return count_of(names);
}

}  // namespace flopcast::core
