#pragma once
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "models/schema/value.hpp"

namespace flopcast::core {

// The JSON that an example's commands print, in the order of its leading comment.
using Printed = std::vector<Value>;
// By the name of the file in scenarios/, less its ending.
using ExampleChecks = std::map<std::string, std::function<void(const Printed&)>>;

ExampleChecks training_examples();
ExampleChecks fabric_examples();
ExampleChecks buying_examples();
ExampleChecks serving_examples();
ExampleChecks pool_examples();

// These fail the test if there is no such value.
const Value& value_at(const Value& answer, const std::string& key);
double number_at(const Value& answer, const std::string& key);
// The first item of a list that has this value at `key`, and the one that has the least there.
const Value& item_with(const Value& list, const std::string& key, const Value& value);
const Value& item_with_least(const Value& list, const std::string& key);

// Figures that others have published. None comes from Flopcast or is read from its catalog.
namespace published {

// Tokens a second on each H100 in BF16: batch x sequence / step time / GPUs, from the READMEs of
// github.com/NVIDIA/dgxc-benchmarking at v25.02.01 and v25.04.01.
inline constexpr double llama_8b_rate = 2048 * 8192 / 12.33 / 128;
inline constexpr double llama_70b_rate = 128 * 8192 / 14.66 / 64;
inline constexpr double gpt3_rate = 1024 * 2048 / 8.42 / 512;
// A B200 over an H100, on Llama 3.1 405B in MLPerf Training: 448 B200 in v5.1 (UF), and 512 H100 in v5.0 (NVIDIA).
inline constexpr double b200_speedup = (1008 / 27.958 / 448) / (1152 / 55.134 / 512);

// Llama 3 had 419 unplanned interruptions in 54 days on 16,384 H100 (arXiv 2407.21783, section 3.3.4).
inline constexpr double gpu_hours_between_failures = 54.0 * 24 * 16384 / 419;
// BLOOM's checkpoints: 2.3 TB for 176B parameters (github.com/stas00/ml-engineering, training/fault-tolerance).
inline constexpr double checkpoint_bytes_per_parameter = 13;

// NVIDIA's datasheets: the dense BF16 peak, and the ratings of a DGX and of a QM9700 with its optics.
inline constexpr double h100_flops = 989e12;
inline constexpr double h100_node_kw = 10.2, b200_node_kw = 14.3, switch_kw = 1.72;

// Servers of eight GPUs: mercatus-ai.com/blog/h100-server-price (2026-07), and Epoch AI's data on prices (2023-09).
inline constexpr double h100_server_usd = 285'000, a100_server_usd = 148'400;
// 64 ports of 400G InfiniBand and 128 of Ethernet, between two resellers' prices each in late 2026 (Colfax and FS;
// NADDOD and Hardware Nation). A link's cable and optics are from "H100 Freakonomics" (tech-talk-cto.com, 2024-08).
inline constexpr double infiniband_switch_usd = 36'000, ethernet_switch_usd = 61'000, link_usd = 1280;
// Ethernet takes compatible optics, at $550 against $612 to $1,102 (FiberMall and NetworkTigers, 2026-10-19).
inline constexpr double ethernet_link_usd = link_usd - (612 + 1102) / 2.0 + 550;
// A ConnectX-7 at list price (gatewellusa.com, late 2026). The servers above include theirs.
inline constexpr double nic_usd = 1750;

}  // namespace published

inline double days_to_train(double tokens, double rate, double gpus) { return tokens / rate / gpus / 86'400; }

// Without oversubscription, each GPU has a NIC, a link at every tier, and a port at both ends of all but the first.
inline double fat_tree_usd(double gpus, int tiers, double switch_usd = published::infiniband_switch_usd, int ports = 64,
                           double link_usd = published::link_usd) {
  return gpus * (published::nic_usd + tiers * link_usd + (2 * tiers - 1) * switch_usd / ports);
}

// Servers and two tiers of InfiniBand, and a tenth more for storage, the other networks and installation.
inline double cluster_usd(double gpus, double server_usd) {
  return 1.1 * (gpus / 8 * server_usd + fat_tree_usd(gpus, 2) - gpus * published::nic_usd);
}

}  // namespace flopcast::core
