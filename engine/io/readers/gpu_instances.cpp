#include "engine/io/readers/gpu_instances.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

// Azure writes both Standard_ND96isr_H100_v5 and ND96isr H100 v5.
std::string instance_key(std::string_view type) {
  const std::string key = normalized(type);
  return key.starts_with("standard") ? key.substr(std::string_view("standard").size()) : key;
}

std::string name_of_variant(const GpuVariant& gpu) {
  std::string name = gpu.model;
  for (char& letter : name) letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  if (gpu.memory_gb) name += fmt::format(" {}GB", *gpu.memory_gb);
  return name + (gpu.form == FormFactor::pcie ? " PCIe" : gpu.form == FormFactor::nvl ? " NVL" : "");
}

}  // namespace

GpuInstances::GpuInstances() {
  const std::initializer_list<std::pair<std::string_view, InstanceGpus>> usual = {
      {"p4d.24xlarge", {"A100 40GB", 8}},  {"p4de.24xlarge", {"A100 80GB", 8}},  {"p5.4xlarge", {"H100", 1}},
      {"p5.48xlarge", {"H100", 8}},        {"p5e.48xlarge", {"H200", 8}},        {"p5en.48xlarge", {"H200", 8}},
      {"p6-b200.48xlarge", {"B200", 8}},   {"ND96asr_v4", {"A100 40GB", 8}},     {"ND96amsr_A100_v4", {"A100 80GB", 8}},
      {"ND96isr_H100_v5", {"H100", 8}},    {"ND96isr_H200_v5", {"H200", 8}},     {"ND96isr_MI300X_v5", {"MI300X", 8}},
      {"a2-highgpu-8g", {"A100 40GB", 8}}, {"a2-ultragpu-8g", {"A100 80GB", 8}}, {"a3-highgpu-8g", {"H100", 8}},
      {"a3-megagpu-8g", {"H100", 8}},      {"a3-ultragpu-8g", {"H200", 8}},      {"a4-highgpu-8g", {"B200", 8}}};
  for (const auto& [type, gpus] : usual) by_type_[instance_key(type)] = gpus;
  by_type_[instance_key("ND96asr A100 v4")] = by_type_.at(instance_key("ND96asr_v4"));  // as its meter is called
}

void GpuInstances::add(const PriceList& list) {
  for (const RentalOffer& offer : list.offers) {
    const std::string key = instance_key(offer.instance_type);
    if (!key.empty()) by_type_[key] = {name_of_variant(offer.gpu), offer.gpus};
  }
}

std::optional<InstanceGpus> GpuInstances::of_type(std::string_view type) const {
  const auto found = by_type_.find(instance_key(type));
  return found == by_type_.end() ? std::nullopt : std::optional(found->second);
}

// A type may take several words, as ND96amsr A100 v4 does.
std::optional<InstanceGpus> GpuInstances::named_in(std::string_view text) const {
  std::vector<std::string> words;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_of(" :/,()", at), text.size());
    if (std::string word = instance_key(text.substr(at, end - at)); !word.empty()) words.push_back(std::move(word));
    at = end + 1;
  }
  std::optional<InstanceGpus> longest;
  for (auto first = words.begin(); first != words.end() && !longest; ++first) {
    std::string key;
    for (auto word = first; word != words.end(); ++word) {
      key += *word;
      const auto type = by_type_.lower_bound(key);
      if (type == by_type_.end() || !type->first.starts_with(key)) break;
      if (type->first == key) longest = type->second;
    }
  }
  return longest;
}

}  // namespace flopcast::core
