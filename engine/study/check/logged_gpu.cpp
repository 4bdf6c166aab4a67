#include "engine/study/check/logged_gpu.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

// "NVIDIA A100-SXM4-80GB" has the model a100, the form sxm and the memory 80gb.
struct GpuName {
  std::vector<std::string> models;
  std::string form, memory;
};

GpuName parsed_name(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return !is_letter(letter) && !is_digit(letter); }, ' ');
  GpuName name;
  for (const std::string_view piece : split(text, ' ')) {
    const std::string word = normalized(piece);
    if (word.starts_with("sxm") || word == "pcie" || word == "nvl") {
      name.form = word.starts_with("sxm") ? "sxm" : word;
    } else if (word.ends_with("gb") && is_digit(word[0])) {
      name.memory = word;
    } else if (!word.starts_with("hbm") && !word.starts_with("nvl") && std::ranges::count_if(word, is_digit) > 0 &&
               word.size() > 1) {
      name.models.push_back(word);
    }
  }
  return name;
}

}  // namespace

GpuMatch match_gpu(std::string_view logged, const Gpu& gpu) {
  const GpuName theirs = parsed_name(std::string(logged)), ours = parsed_name(gpu.id + " " + gpu.name);
  if (theirs.models.empty() || ours.models.empty()) return GpuMatch::same;
  if (std::ranges::count(ours.models, theirs.models.front()) == 0) return GpuMatch::other_part;
  // A part that the user has derived keeps its base's id, so the name and the scale-up links speak first.
  const std::string named_form = parsed_name(gpu.name).form;
  const bool card = gpu.scale_up == ScaleUp::pcie;
  if (!theirs.form.empty() && theirs.form != named_form && card == (theirs.form == "sxm")) return GpuMatch::other_part;
  const bool other_memory = !theirs.memory.empty() && !ours.memory.empty() && theirs.memory != ours.memory;
  return other_memory ? GpuMatch::other_memory : GpuMatch::same;
}

}  // namespace flopcast::core
