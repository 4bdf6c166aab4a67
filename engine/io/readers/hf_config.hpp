#pragma once
#include <string>

#include "models/schema/value.hpp"

namespace flopcast::core {

// A Hugging Face config.json as the fields of a model. Throws InputError for an architecture that those cannot
// describe. `path` may be the folder that holds the file.
Value read_hf_config(const std::string& path);
Value model_fields(const Value& config, const std::string& path);

}  // namespace flopcast::core
