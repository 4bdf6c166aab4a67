#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/collectives/collective.hpp"
#include "models/collectives/measured_sweep.hpp"

// What NCCL's environment variables mean for a test.
namespace flopcast::core {

// What NCCL may choose among.
struct Tuning {
  std::vector<Algorithm> algorithms = {Algorithm::ring, Algorithm::tree, Algorithm::nvls, Algorithm::nvls_tree,
                                       Algorithm::in_network};
  std::vector<Protocol> protocols = {Protocol::simple, Protocol::ll128, Protocol::ll};

  Tuning without(Algorithm algorithm) const;
  Tuning without_nvls() const { return without(Algorithm::nvls).without(Algorithm::nvls_tree); }
  bool operator==(const Tuning&) const = default;
};

// Whatever the case of its letters.
bool is_set(const NcclSettings& settings, std::string_view name, std::string_view value);
std::optional<int> number_set(const NcclSettings& settings, std::string_view name);
// "NCCL_ALGO=Ring NCCL_PROTO=LL", of those that are set.
std::string assignments(const NcclSettings& settings, std::initializer_list<std::string_view> names);

// What NCCL_ALGO and NCCL_PROTO leave to a collective.
Tuning forced_tuning(const NcclSettings& settings, Collective collective);
// How many devices NCCL_IB_HCA names, if it names them one by one.
std::optional<int> nics_named(const NcclSettings& settings);

}  // namespace flopcast::core
