#pragma once
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "models/schema/origin.hpp"

namespace flopcast::core {

inline constexpr int most_usage_models = 64;

// Numbers the models of GPU that files name. "NVIDIA H100" and "H100" are one, under the name that came first.
class GpuModels {
 public:
  static constexpr int unnamed = 0;

  // Throws an InputError at `origin` for one too many.
  int number_of(std::string_view name, const Origin& origin);
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_ = {""};
  std::unordered_map<std::string, int> by_part_;
};

}  // namespace flopcast::core
