#include "engine/io/deploy/kubernetes_files.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <algorithm>
#include <cmath>
#include <ranges>

#include "models/base/format.hpp"
#include "models/floor/node_groups.hpp"
#include "models/hardware/host_pattern.hpp"
#include "models/site/node.hpp"

namespace flopcast::core {
namespace {

constexpr const char *pool_node_label = "gpu-pool", *ray_version = "2.52.0";

// Text is always quoted, so that a team called "no" or "1e3" stays text.
void emit(const Value& value, YAML::Emitter& out) {
  if (value.is(Value::Type::object)) {
    if (value.members().empty()) out << YAML::Flow;
    out << YAML::BeginMap;
    for (const Member& member : value.members()) emit(member.value, out << YAML::Key << member.key << YAML::Value);
    out << YAML::EndMap;
  } else if (value.is(Value::Type::list)) {
    out << YAML::BeginSeq;
    for (const Value& item : value.items()) emit(item, out);
    out << YAML::EndSeq;
  } else if (value.is(Value::Type::number)) {
    out << std::llround(value.number());
  } else {
    out << YAML::DoubleQuoted << value.text();
  }
}

std::string yaml_documents(const std::vector<Value>& documents) {
  std::string text;
  for (const Value& document : documents) {
    YAML::Emitter out;
    out.SetOutputCharset(YAML::EscapeNonAscii);
    emit(document, out);
    text += fmt::format("---\n{}\n", out.c_str());
  }
  return text;
}

Value api_object(const char* api, const char* kind, const std::string& name, Value spec) {
  return Value::object(
      {{"apiVersion", api}, {"kind", kind}, {"metadata", Value::object({{"name", name}})}, {"spec", std::move(spec)}});
}
Value kueue_resource(const char* kind, const std::string& name, Value spec) {
  return api_object("kueue.x-k8s.io/v1beta2", kind, name, std::move(spec));
}

std::string gpu_resource(const Machine& machine) {
  return std::string(
      names("nvidia.com/gpu", "amd.com/gpu", "habana.ai/gaudi").at(index_of(machine.gpu.architecture.vendor)));
}
std::string level_label(const NodeGroups& level) { return "network-" + level.name; }
Value pool_selector(const InstalledPool& installed) {
  return Value::object({{pool_node_label, installed.labels.pool()}});
}
Value gpu_toleration(const Machine& machine) {
  return Value::list(
      {Value::object({{"key", gpu_resource(machine)}, {"operator", "Exists"}, {"effect", "NoSchedule"}})});
}

// What goes with so many of a pool's GPUs. Kueue admits no pod that asks for a resource which its queue leaves out.
Value amount_of(const std::string& name, const Machine& machine, int gpus) {
  const Server& server = machine.gpu.server;
  const double nodes = 1.0 * gpus / node_gpus(machine);
  if (name == "cpu") return std::floor(nodes * server.sockets * server.cores_per_socket * server.threads_per_core);
  if (name == "memory") return fmt::format("{:.0f}Gi", std::floor(nodes * (memory_for_jobs(machine) / units::gib)));
  return name == gpu_resource(machine) ? gpus : 0;
}

Value resource_group(const TeamQueue& queue, const InstalledPools& pools) {
  std::vector<std::string> covered = {"cpu", "memory"};
  for (const auto& installed : pools) {
    if (std::ranges::count(covered, gpu_resource(installed->pool)) == 0)
      covered.push_back(gpu_resource(installed->pool));
  }
  Value flavors = Value::list();
  for (std::size_t i = 0; i < pools.size(); ++i) {
    const auto quota = [&](const std::string& name) {
      Value item = Value::object({{"name", name}, {"nominalQuota", amount_of(name, pools[i]->pool, queue.nominal[i])}});
      if (queue.borrowing_limit)
        item.set("borrowingLimit", amount_of(name, pools[i]->pool, (*queue.borrowing_limit)[i]));
      return item;
    };
    flavors.push(Value::object({{"name", pools[i]->labels.pool()}, {"resources", Value::list_of(covered, quota)}}));
  }
  return Value::object({{"coveredResources", Value::list_of(covered)}, {"flavors", std::move(flavors)}});
}

Value pod_template(Value container, Value spec = Value::object()) {
  spec.set("containers", Value::list({std::move(container)}));
  return Value::object({{"spec", std::move(spec)}});
}

// A rack's nodes come and go together where they share NVLink.
Value worker_group(const InstalledPool& installed) {
  const Pool& pool = installed.pool;
  const int whole_nodes = pool.gpus / node_gpus(pool), in_domain = pool.scale_up_domain / pool.gpus_per_node;
  const int hosts = in_domain > 1 && whole_nodes % in_domain == 0 ? in_domain : 1;
  Value settings = Value::list();
  for (const NcclAssumption& setting : nccl_assumptions(pool)) {
    if (!setting.value.empty()) settings.push(Value::object({{"name", setting.name}, {"value", setting.value}}));
  }
  Value container = Value::object(
      {{"name", "ray-worker"},
       {"image",
        fmt::format("rayproject/ray:{}{}", ray_version, pool.gpu.architecture.vendor == Vendor::nvidia ? "-gpu" : "")},
       {"resources", Value::object({{"limits", Value::object({{gpu_resource(pool), node_gpus(pool)}})}})}});
  if (!settings.items().empty()) container.set("env", std::move(settings));
  return Value::object(
      {{"groupName", installed.labels.pool()},
       {"replicas", whole_nodes / hosts},
       {"minReplicas", 0},
       {"maxReplicas", whole_nodes / hosts},
       {"numOfHosts", hosts},
       {"rayStartParams", Value::object()},
       {"template", pod_template(std::move(container), Value::object({{"nodeSelector", pool_selector(installed)},
                                                                      {"tolerations", gpu_toleration(pool)}}))}});
}

}  // namespace

std::string kueue_yaml(const Installation& installation, const Demand& demand) {
  std::vector<Value> documents;
  for (const auto& installed : installation.scheduled) {
    Value levels = Value::list();
    const std::vector<NodeGroups> groups = node_groups(installed->floor);
    for (const NodeGroups& level : std::views::reverse(groups))
      levels.push(Value::object({{"nodeLabel", level_label(level)}}));
    levels.push(Value::object({{"nodeLabel", "kubernetes.io/hostname"}}));
    const std::string& name = installed->labels.pool();
    documents.push_back(kueue_resource("Topology", name, Value::object({{"levels", std::move(levels)}})));
    documents.push_back(kueue_resource("ResourceFlavor", name,
                                       Value::object({{"nodeLabels", pool_selector(*installed)},
                                                      {"topologyName", name},
                                                      {"tolerations", gpu_toleration(installed->pool)}})));
  }
  for (const TeamQueue& queue : installation.queues) {
    Value cluster_queue = kueue_resource(
        "ClusterQueue", queue.name,
        Value::object(
            {{"namespaceSelector", Value::object()},
             {"cohortName", "teams"},
             {"queueingStrategy", demand.scheduler == SchedulerKind::fifo ? "StrictFIFO" : "BestEffortFIFO"},
             {"preemption", Value::object({{"reclaimWithinCohort", demand.preemption ? "Any" : "Never"},
                                           {"withinClusterQueue", demand.preemption ? "LowerPriority" : "Never"}})},
             {"resourceGroups", Value::list({resource_group(queue, installation.scheduled)})}}));
    if (!queue.team.empty()) cluster_queue.find("metadata")->set("annotations", Value::object({{"team", queue.team}}));
    documents.push_back(std::move(cluster_queue));
    documents.push_back(kueue_resource("LocalQueue", queue.name, Value::object({{"clusterQueue", queue.name}})));
    documents.back().find("metadata")->set("namespace", "default");
  }
  return "# Run label-nodes.sh first. A job names its queue in the label kueue.x-k8s.io/queue-name.\n" +
         yaml_documents(documents);
}

std::string node_labels_script(const InstalledPools& pools) {
  std::string text =
      "#!/bin/sh\n# The labels that kueue.yaml and raycluster.yaml select. Spare nodes get no pool.\nset -e\n";
  for (const auto& installed : pools) {
    const std::vector<NodeGroups> levels = node_groups(installed->floor);
    const std::vector<int>& firsts = levels.front().first_nodes;
    for (std::size_t group = 0; group + 1 < firsts.size(); ++group) {
      std::string places;
      for (const NodeGroups& level : levels) {
        places +=
            fmt::format(" {}={}", level_label(level),
                        std::ranges::upper_bound(level.first_nodes, firsts[group]) - level.first_nodes.begin() - 1);
      }
      const int first_spare = std::clamp(installed->pool.nodes(), firsts[group], firsts[group + 1]);
      const auto label = [&](int first, int after, const std::string& pool) {
        if (first < after)
          text += fmt::format("kubectl label --overwrite nodes {}{}{}\n", joined(installed->hosts(first, after), " "),
                              pool, places);
      };
      label(firsts[group], first_spare, fmt::format(" {}={}", pool_node_label, installed->labels.pool()));
      label(first_spare, firsts[group + 1], "");
    }
  }
  return text;
}

std::string raycluster_yaml(const std::string& cluster_name, const InstalledPools& pools) {
  const auto port = [](const char* name, int number) {
    return Value::object({{"name", name}, {"containerPort", number}});
  };
  const Value head =
      Value::object({{"name", "ray-head"},
                     {"image", fmt::format("rayproject/ray:{}", ray_version)},
                     {"ports", Value::list({port("gcs-server", 6379), port("dashboard", 8265), port("client", 10001)})},
                     {"resources", Value::object({{"limits", Value::object({{"cpu", 8}, {"memory", "32Gi"}})}})}});
  const std::string label = dns_label("ray " + cluster_name);
  return "# Name your own images, and add the RDMA resource that your device plug-in offers.\n" +
         yaml_documents({api_object(
             "ray.io/v1", "RayCluster", label,
             Value::object({{"rayVersion", ray_version},
                            {"headGroupSpec", Value::object({{"rayStartParams", Value::object({{"num-cpus", "0"}})},
                                                             {"template", pod_template(head)}})},
                            {"workerGroupSpecs", Value::list_of(pools, [](const auto& installed) {
                               return worker_group(*installed);
                             })}}))});
}

}  // namespace flopcast::core
