#include "engine/study/deploy/quotas.hpp"

#include <fmt/core.h>
#include <numeric>
#include <set>

#include "models/base/format.hpp"
#include "models/hardware/host_pattern.hpp"

namespace flopcast::core {
namespace {

// Whole shares that add up to `amount`, and none of which is over its size unless the amount is over their sum.
std::vector<int> shared_among(std::int64_t amount, const std::vector<int>& sizes) {
  std::int64_t rest = std::reduce(sizes.begin(), sizes.end(), std::int64_t{0});
  std::vector<int> shares;
  for (const int size : sizes) {
    shares.push_back(rest == 0 ? 0 : static_cast<int>(amount * size / rest));
    amount -= shares.back();
    rest -= size;
  }
  return shares;
}

}  // namespace

std::vector<TeamQueue> team_queues(const std::vector<Team>& teams, const std::vector<int>& gpus_by_pool,
                                   Findings& findings) {
  std::vector<int> quotas;
  quotas.reserve(teams.size());
  for (const Team& team : teams) quotas.push_back(team.quota_gpus.value_or(0));
  const std::int64_t promised = std::reduce(quotas.begin(), quotas.end(), std::int64_t{0});
  if (const int gpus = std::reduce(gpus_by_pool.begin(), gpus_by_pool.end()); promised > gpus) {
    quotas = shared_among(gpus, quotas);
    findings.push_back(
        {Severity::warning, "quotas_scaled",
         fmt::format("The teams' quotas add up to {} GPUs and there are {}, so Kueue's are cut in proportion.",
                     with_commas(static_cast<double>(promised)), with_commas(gpus))});
  }
  std::vector<TeamQueue> queues;
  TeamQueue rest{"", "default", gpus_by_pool};
  std::set<std::string> taken = {"", rest.name};
  for (const Team& team : teams) {
    TeamQueue queue{team.name, dns_label(team.name), shared_among(quotas[queues.size()], rest.nominal)};
    for (int number = count_of(queues) + 1; !taken.insert(queue.name).second; ++number)
      queue.name = fmt::format("team-{}", number);
    for (std::size_t pool = 0; pool < gpus_by_pool.size(); ++pool) rest.nominal[pool] -= queue.nominal[pool];
    if (team.borrow_gpus) queue.borrowing_limit = shared_among(*team.borrow_gpus, gpus_by_pool);
    queues.push_back(std::move(queue));
  }
  queues.push_back(std::move(rest));
  return queues;
}

}  // namespace flopcast::core
