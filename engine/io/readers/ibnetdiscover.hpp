#pragma once
#include <string_view>

#include "engine/io/table/table_rows.hpp"
#include "models/fabric/discovered_fabric.hpp"

namespace flopcast::core {

inline constexpr std::size_t most_ibnetdiscover_bytes = std::size_t{256} << 20;
// A subnet has addresses for 49,151 devices, and a port's number is one byte.
inline constexpr int most_discovered_devices = 100'000, most_infiniband_ports = 255;

bool mentions_ibnetdiscover(std::string_view text);

// The topology that ibnetdiscover prints, without SHARP's aggregation nodes. Throws InputError.
DiscoveredFabric read_ibnetdiscover(const TableSource& source);

}  // namespace flopcast::core
