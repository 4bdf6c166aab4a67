#pragma once
#include <string>

#include "models/schema/field.hpp"

namespace flopcast::core {

// A key in words, less its unit: "Power cap" for power_cap_w, "GPUs per node" for gpus_per_node.
std::string field_label(const Field& field);
// A value as a person would type it in a form: 16,384 is "16384", 2e12 is "2T", and a list is "1, 7".
std::string setting_text(const Value& value);
// A value as a person would read it: "27,000 USD".
std::string value_text(const Value& value, const Field& field);
// "datasheet: its title (2026-08-22)".
std::string provenance_text(const Provenance& provenance);

}  // namespace flopcast::core
