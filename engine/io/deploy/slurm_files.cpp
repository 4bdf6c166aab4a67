#include "engine/io/deploy/slurm_files.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/floor/node_groups.hpp"
#include "models/hardware/host_pattern.hpp"
#include "models/site/node.hpp"

namespace flopcast::core {
namespace {

std::string gres_type(const Gpu& gpu) {
  std::string type = dns_label(gpu.name);
  std::ranges::replace(type, '-', '_');
  return type.empty() || !is_letter(type.front()) ? "gpu" + type : type;
}

int domain_nodes(const Machine& machine) { return machine.scale_up_domain / machine.gpus_per_node; }

bool uses_blocks(const InstalledPools& pools) {
  return std::ranges::all_of(pools, [&](const auto& each) {
    return has_rack_domains(each->floor) && domain_nodes(each->pool) == domain_nodes(pools.front()->pool);
  });
}

// The last node has fewer GPUs where they do not fill it. Visits each run of like nodes.
template <class Visit>
void for_each_kind_of_node(const InstalledPool& installed, Visit visit) {
  const Pool& pool = installed.pool;
  const int nodes = installed.floor.nodes(),
            in_last = installed.floor.topology.gpus() - (nodes - 1) * pool.gpus_per_node;
  const int full = in_last == pool.gpus_per_node ? nodes : nodes - 1;
  if (full > 0) visit(host_list(installed.hosts(0, full)), pool.gpus_per_node);
  if (full < nodes) visit(host_list(installed.hosts(full, nodes)), in_last);
}

std::string number_range(int first, int count) {
  return count == 1 ? std::to_string(first) : fmt::format("[{}-{}]", first, first + count - 1);
}

std::string gres_lines(const Pool& pool, const std::string& hosts, int gpus) {
  const Vendor vendor = pool.gpu.architecture.vendor;
  const std::string start = fmt::format("NodeName={} Name=gpu Type={}", hosts, gres_type(pool.gpu));
  // AMD's device files are not numbered in order.
  if (vendor == Vendor::amd) return fmt::format("NodeName={} AutoDetect=rsmi\n", hosts);
  const char* device = vendor == Vendor::nvidia ? "/dev/nvidia" : "/dev/accel/accel";
  const Server& server = pool.gpu.server;
  if (gpus % server.sockets != 0) return fmt::format("{} File={}{}\n", start, device, number_range(0, gpus));
  std::string lines;
  for (int socket = 0, each = gpus / server.sockets; socket < server.sockets; ++socket) {
    lines += fmt::format("{} File={}{} Cores={}-{}\n", start, device, number_range(socket * each, each),
                         socket * server.cores_per_socket, (socket + 1) * server.cores_per_socket - 1);
  }
  return lines;
}

// Switches that serve the same nodes are written as one, as Slurm's manual advises. No job spans two pools, so their
// trees are not joined.
std::string tree_lines(const InstalledPool& installed, std::string_view lead) {
  std::string text, below;
  const std::vector<NodeGroups> levels = node_groups(installed.floor);
  for (const NodeGroups& level : levels) {
    const std::string name = installed.labels.prefix() + level.name + (is_digit(level.name.back()) ? "-" : "");
    for (int group = 0; group < level.count(); ++group) {
      const int first = level.first_nodes[group], after = level.first_nodes[group + 1];
      text += fmt::format("{}SwitchName={}{} ", lead, name, group);
      if (below.empty()) {
        text += fmt::format("Nodes={}\n", host_list(installed.hosts(first, after)));
        continue;
      }
      const std::vector<int>& members = (&level - 1)->first_nodes;
      const auto member_at = [&](int node) {
        return static_cast<int>(std::ranges::lower_bound(members, node) - members.begin());
      };
      text +=
          fmt::format("Switches={}{}\n", below, number_range(member_at(first), member_at(after) - member_at(first)));
    }
    below = name;
  }
  return text;
}

// Every block must hold the first size. A last rack of spares alone is left out, rather than shrink it for all.
std::string block_lines(const InstalledPools& pools) {
  std::string text;
  int smallest = domain_nodes(pools.front()->pool), blocks = 0;
  for (const auto& installed : pools) {
    const NodeGroups domains = node_groups(installed->floor).front();
    for (int block = 0; block < domains.count(); ++block) {
      const int first = domains.first_nodes[block], after = domains.first_nodes[block + 1];
      const std::string hosts = host_list(installed->hosts(first, after));
      if (first >= installed->pool.nodes() && after - first < smallest) {
        text += fmt::format("# Spares in no block: {}\n", hosts);
        continue;
      }
      text += fmt::format("BlockName={}rack{} Nodes={}\n", installed->labels.prefix(), block, hosts);
      smallest = std::min(smallest, after - first);
      ++blocks;
    }
  }
  std::vector<std::string> sizes;
  for (int together = 1; together <= blocks; together *= 2) sizes.push_back(std::to_string(together * smallest));
  return text + fmt::format("BlockSizes={}\n", joined(sizes, ","));
}

}  // namespace

std::string slurm_conf(const std::string& cluster_name, const InstalledPools& pools, SchedulerKind scheduler) {
  const std::string label = dns_label(cluster_name);
  std::string text = fmt::format(
      "ClusterName={}\n"
      "# Name your controller.\n"
      "SlurmctldHost=localhost\n"
      "SchedulerType=sched/{}\n"
      "SelectType=select/cons_tres\n"
      "SelectTypeParameters=CR_Core_Memory\n"
      "GresTypes=gpu\n"
      "{}"
      "# With slurmdbd, add these. Without the second, sacct records no GPUs, and its traces cannot size a cluster.\n"
      "#AccountingStorageType=accounting_storage/slurmdbd\n"
      "#AccountingStorageTRES=gres/gpu\n\n"
      "# Slurm drains a node that has less than is stated. Check the CPUs and the memory with slurmd -C.\n",
      label.empty() ? "cluster" : label, scheduler == SchedulerKind::backfill ? "backfill" : "builtin",
      uses_blocks(pools) ? "TopologyPlugin=topology/block\nSwitchType=switch/nvidia_imex\n"
                         : "TopologyPlugin=topology/tree\n");
  std::string partitions;
  for (const auto& installed : pools) {
    const Pool& pool = installed->pool;
    const Server& server = pool.gpu.server;
    for_each_kind_of_node(*installed, [&](const std::string& hosts, int gpus) {
      text +=
          fmt::format("NodeName={} Sockets={} CoresPerSocket={} ThreadsPerCore={} RealMemory={:.0f} Gres=gpu:{}:{}\n",
                      hosts, server.sockets, server.cores_per_socket, server.threads_per_core,
                      memory_for_jobs(pool) / units::mib, gres_type(pool.gpu), gpus);
    });
    partitions +=
        fmt::format("PartitionName={} Nodes={}{} MaxTime=INFINITE State=UP\n", installed->labels.pool(),
                    host_list(installed->hosts(0, pool.nodes())), installed == pools.front() ? " Default=YES" : "");
    if (installed->floor.nodes() > pool.nodes()) {
      partitions += fmt::format("PartitionName={}_spare Nodes={} State=INACTIVE\n", installed->labels.pool(),
                                host_list(installed->hosts(pool.nodes(), installed->floor.nodes())));
    }
  }
  return text + "\n" + partitions;
}

std::string gres_conf(const InstalledPools& pools) {
  std::string text = "# Each socket is taken to have an equal run of the GPUs. Check that against the nodes.\n";
  for (const auto& installed : pools)
    for_each_kind_of_node(
        *installed, [&](const std::string& hosts, int gpus) { text += gres_lines(installed->pool, hosts, gpus); });
  return text;
}

std::string topology_conf(const InstalledPools& pools) {
  const bool blocks = uses_blocks(pools);
  std::string text =
      blocks ? "# TopologyPlugin=topology/block\n" + block_lines(pools) +
                   "\n# For a Slurm without blocks, use topology/tree and these lines, which keep each rack whole.\n"
             : "# TopologyPlugin=topology/tree\n";
  for (const auto& installed : pools) text += tree_lines(*installed, blocks ? "#" : "");
  return text;
}

}  // namespace flopcast::core
