#include "engine/search/grid.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/reading.hpp"

namespace flopcast::core {
namespace {

// A value that is wrong whatever the other keys say is a slip of the user's, and not a design that cannot work.
void check_value(const Field& field, const Value& value, const Catalog& catalog) {
  const bool is_text = value.is(Value::Type::text);
  if (value.is(Value::Type::null) || value.is(Value::Type::list) || normalized(value.text()) == "auto") return;
  if (field.type == FieldType::number || field.type == FieldType::integer) Reading::number(field, value);
  if (field.type == FieldType::choice) Reading::choice(field, value);
  if (field.type == FieldType::flag) Reading::flag(value);
  if (field.type == FieldType::part && is_text && !catalog.spelled(field.catalog_kind, value.text())) {
    throw InputError("", fmt::format("{} is not in the catalog. {}", clipped(value.brief()),
                                     suggestion(value.text(), catalog.ids(field.catalog_kind))));
  }
}

void check_variation(const Variation& variation, const Catalog& catalog) {
  const Field* field = Scenario::record().at_path(variation.key);
  if (field == nullptr) return;  // resolving names it, and suggests the key meant
  try {
    for (const Value& value : variation.values) check_value(*field, value, catalog);
  } catch (const InputError& error) {
    throw InputError("--vary " + variation.key, error.problems().front().message);
  }
}

}  // namespace

Grid::Grid(std::vector<Variation> variations, int most) : variations_(std::move(variations)) {
  double points = 1;
  for (const Variation& variation : variations_) {
    if (std::ranges::count(variations_, variation.key, &Variation::key) > 1) {
      throw InputError("--vary", fmt::format("{} is given twice. List its values once.", clipped(variation.key)));
    }
    points *= static_cast<double>(variation.values.size());
  }
  if (points > most) {
    throw InputError("--vary", fmt::format("{} designs are more than the limit of {}. Vary fewer values.",
                                           with_commas(points), with_commas(most)));
  }
  size_ = static_cast<int>(points);
}

void Grid::check_values(const Catalog& catalog) const {
  for (const Variation& variation : variations_) check_variation(variation, catalog);
}

Settings Grid::at(int index) const {
  Settings settings;
  int stride = size_;
  for (const auto& [key, values] : variations_) {
    stride /= count_of(values);
    settings.push_back({key, values[index / stride % count_of(values)]});
  }
  return settings;
}

}  // namespace flopcast::core
