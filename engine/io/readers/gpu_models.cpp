#include "engine/io/readers/gpu_models.hpp"

#include <fmt/core.h>

#include "models/base/numbers.hpp"
#include "models/base/spelling.hpp"
#include "models/finance/price_list.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {

int GpuModels::number_of(std::string_view name, const Origin& origin) {
  const GpuVariant part = variant_named(clipped(name));
  if (part.model.empty()) return unnamed;
  const std::string key =
      fmt::format("{} {} {}", part.model, part.memory_gb.value_or(0), index_of(part.form.value_or(FormFactor::sxm)));
  const auto [entry, is_new] = by_part_.try_emplace(key, count_of(names_));
  if (is_new) names_.emplace_back(clipped(name));
  if (entry->second <= most_usage_models) return entry->second;
  throw InputError(
      "", fmt::format("there are over {} models of GPU, which is the limit. Check their names.", most_usage_models),
      origin);
}

}  // namespace flopcast::core
