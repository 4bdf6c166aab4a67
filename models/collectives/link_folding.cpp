#include "models/collectives/link_folding.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include <unordered_set>
#include <utility>

#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

// Every link costs the flow solver a visit at each event.
constexpr std::size_t most_links_compared = 128;
constexpr float nearly_full = 1 - 1e-5F;  // a link that is never this full cannot bind

struct Use {
  int footprint;
  SecondsPerByte time;
};

struct LinkClass {
  LinkKind kind;
  std::vector<Use> uses;  // by ascending footprint
  SecondsPerByte sum;
  std::uint64_t mask = 0;  // of its footprints, modulo 64
};

bool dominates(const LinkClass& busier, const LinkClass& other) {
  if (busier.kind != other.kind || (other.mask & ~busier.mask) != 0) return false;
  auto at = busier.uses.begin();
  for (const Use& use : other.uses) {
    while (at != busier.uses.end() && at->footprint < use.footprint) ++at;
    if (at == busier.uses.end() || at->footprint != use.footprint || at->time < use.time * (1 - 1e-6)) return false;
  }
  return true;
}

// How full the footprints make each link, were each to run as fast as its own busiest link allows.
class LinkTally {
 public:
  LinkTally(std::span<const FoldedFootprint> parts, const Topology& topology)
      : parts_(parts), topology_(topology), links_(topology.link_count()) {
    for (std::size_t i = 0; i < parts.size(); ++i) add(i);
  }

  // Of the links that could ever fill, one for each distinct set of loads. None if there are too many.
  std::optional<std::vector<LinkId>> distinct() const {
    std::unordered_set<std::uint32_t> seen;
    std::vector<LinkId> links;
    std::uint32_t last = 0;
    for (LinkId link = 0; link < count_of(links_); ++link) {
      const Link& each = links_[link];
      if (!(each.fullness > nearly_full) || std::exchange(last, each.signature) == each.signature) continue;
      if (seen.insert(each.signature).second) links.push_back(link);
      if (links.size() > most_links_compared) return std::nullopt;
    }
    return links;
  }

  // Each footprint's fullest link of each kind, in each of a few kinds of company.
  std::vector<LinkId> likeliest_to_bind() const {
    std::vector<LinkId> links;
    std::vector<float> alike(links_.size());
    for (std::size_t first = 0, last = 0; first < parts_.size(); first = last) {
      for (; last < parts_.size() && parts_[last].traffic == parts_[first].traffic; ++last)
        for_each_load(last, [&](LinkId link, float own) { alike[link] += own; });
      for (std::size_t i = first; i < last; ++i) add_fullest(i, alike, links);
      for (std::size_t i = first; i < last; ++i) for_each_load(i, [&](LinkId link, float) { alike[link] = 0; });
    }
    std::ranges::sort(links);
    links.erase(std::ranges::unique(links).begin(), links.end());
    return links;
  }

 private:
  struct Link {
    std::uint32_t signature = 0;  // of its loads
    float fullness = 0;
  };

  void add(std::size_t part) {
    for_each_load(part, [&](LinkId link, float own) {
      const std::uint64_t mark =
          (std::uint64_t{std::bit_cast<std::uint32_t>(own)} << 32) + 4 * part + index_of(topology_.kind_of(link));
      links_[link] = {static_cast<std::uint32_t>(hash_of(links_[link].signature, mark)), links_[link].fullness + own};
    });
  }

  template <class Visit>
  void for_each_load(std::size_t part, Visit visit) const {
    const Footprint& footprint = *parts_[part].footprint;
    for (std::size_t i = 0; i < footprint.loads.size(); ++i) visit(footprint.loads[i].link, footprint.fullness[i]);
  }

  void add_fullest(std::size_t part, const std::vector<float>& alike, std::vector<LinkId>& links) const {
    // The share of the time for which traffic of its own kind sends beside it, and that for all other traffic.
    constexpr std::array<std::pair<float, float>, 4> company = {{{1e-4F, 1e-4F}, {0.4F, 0}, {1, 0}, {0.5F, 0.5F}}};
    ByLinkKind<std::array<std::pair<float, LinkId>, company.size()>> fullest{};
    for_each_load(part, [&](LinkId link, float own) {
      if (!(links_[link].fullness > nearly_full)) return;
      auto& so_far = fullest.of(compared_as(topology_.kind_of(link)));
      for (std::size_t i = 0; i < company.size(); ++i) {
        const float fullness =
            own + company[i].first * (alike[link] - own) + company[i].second * (links_[link].fullness - alike[link]);
        if (fullness > so_far[i].first) so_far[i] = {fullness, link};
      }
    });
    for (const auto& [fullness, link] : std::views::join(fullest)) {
      if (fullness > 0) links.push_back(link);
    }
  }

  std::span<const FoldedFootprint> parts_;
  const Topology& topology_;
  std::vector<Link> links_;
};

// `links` ascend.
std::vector<LinkClass> classes_of(const std::vector<LinkId>& links, std::span<const FoldedFootprint> parts,
                                  const Topology& topology) {
  std::vector<LinkClass> classes;
  std::vector<bool> chosen(topology.link_count());
  for (const LinkId link : links) {
    classes.push_back({topology.kind_of(link)});
    chosen[link] = true;
  }
  for (int i = 0; i < count_of(parts); ++i) {
    for (const auto [link, load] : parts[i].footprint->loads) {
      if (!chosen[link]) continue;
      LinkClass& own = classes[std::ranges::lower_bound(links, link) - links.begin()];
      own.uses.push_back({i, load / topology.capacity(link)});
      own.sum += own.uses.back().time;
      own.mask |= std::uint64_t{1} << (i % 64);
    }
  }
  return classes;
}

}  // namespace

std::vector<Path> fold(std::span<const FoldedFootprint> parts, const Topology& topology) {
  const LinkTally tally(parts, topology);
  const std::optional<std::vector<LinkId>> distinct = tally.distinct();
  std::vector<LinkClass> classes = classes_of(distinct ? *distinct : tally.likeliest_to_bind(), parts, topology);
  std::ranges::stable_sort(classes, std::greater{}, &LinkClass::sum);
  std::vector<Path> paths(parts.size());
  std::vector<const LinkClass*> kept;
  for (const LinkClass& candidate : classes) {
    // Whatever dominates a link carries all its footprints too, so only the shortest of their paths needs a look.
    const Use rarest =
        std::ranges::min(candidate.uses, {}, [&](const Use& use) { return paths[use.footprint].size(); });
    const auto dominated_by = [&](const LinkUse& use) { return dominates(*kept[use.link], candidate); };
    if (std::ranges::any_of(paths[rarest.footprint], dominated_by)) continue;
    for (const Use& use : candidate.uses) paths[use.footprint].push_back({count_of(kept), candidate.kind, use.time});
    kept.push_back(&candidate);
  }
  return paths;
}

}  // namespace flopcast::core
