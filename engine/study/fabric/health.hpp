#pragma once

namespace flopcast::core {

// Of a cable or a switch, from best to worst.
enum class Health { sound, slowed, failed };

}  // namespace flopcast::core
