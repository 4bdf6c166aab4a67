#include "models/base/version.hpp"

namespace flopcast::core {

std::string_view program_version() { return FLOPCAST_VERSION; }

}  // namespace flopcast::core
