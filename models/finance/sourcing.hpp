#pragma once
#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

#include "models/base/choice.hpp"

namespace flopcast::core {

// The ways to come by GPUs.
enum class Sourcing { buy, lease, on_demand, reserved, spot, hybrid, blended };
constexpr auto names_of(Sourcing) {
  return names("buy", "lease", "on_demand", "reserved", "spot", "hybrid", "blended");
}

// As reports list them. The earlier wins a tie.
inline constexpr std::array all_sourcings = {Sourcing::buy,  Sourcing::lease,  Sourcing::on_demand, Sourcing::reserved,
                                             Sourcing::spot, Sourcing::hybrid, Sourcing::blended};
// Those that have one price.
inline constexpr std::array all_rentals = {Sourcing::on_demand, Sourcing::reserved, Sourcing::spot};

constexpr bool is_rental(Sourcing sourcing) {
  return sourcing == Sourcing::on_demand || sourcing == Sourcing::reserved || sourcing == Sourcing::spot;
}
constexpr bool owns_whole_cluster(Sourcing sourcing) {
  return sourcing == Sourcing::buy || sourcing == Sourcing::lease;
}

std::string_view title_of(Sourcing sourcing);
std::string_view phrase_of(Sourcing sourcing);  // "renting on demand"
// The name of the cell that holds one option's result: buy_total_usd.
std::string cell_name_of(Sourcing sourcing, std::string_view result);

template <class T>
struct ByRental {
  T on_demand, reserved, spot;

  T& operator[](Sourcing rental) { return this->*member(rental); }
  const T& operator[](Sourcing rental) const { return this->*member(rental); }

 private:
  static T ByRental::* member(Sourcing rental) {
    if (rental == Sourcing::on_demand) return &ByRental::on_demand;
    if (rental == Sourcing::reserved) return &ByRental::reserved;
    if (rental == Sourcing::spot) return &ByRental::spot;
    throw std::logic_error("this option is no rental");
  }
};

}  // namespace flopcast::core
