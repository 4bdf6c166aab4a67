#pragma once
#include <compare>

namespace flopcast::core {

// Powers of the second, the byte, the FLOP, the joule, the dollar, the metre and the coulomb.
struct Dimension {
  int time = 0, data = 0, work = 0, energy = 0, money = 0, length = 0, charge = 0;

  constexpr bool operator==(const Dimension&) const = default;
  constexpr Dimension operator+(Dimension o) const {
    return {time + o.time,   data + o.data,     work + o.work,    energy + o.energy,
            money + o.money, length + o.length, charge + o.charge};
  }
  constexpr Dimension operator-(Dimension o) const {
    return {time - o.time,   data - o.data,     work - o.work,    energy - o.energy,
            money - o.money, length - o.length, charge - o.charge};
  }
};

// Make one by multiplying a unit, and read it by dividing by one: `t = 3 * units::hour; t / units::minute`.
template <Dimension D>
class Quantity {
 public:
  static constexpr Dimension dimension = D;

  constexpr Quantity() = default;
  constexpr explicit Quantity(double base_units) : base_(base_units) {}
  constexpr double base() const { return base_; }

  constexpr auto operator<=>(const Quantity&) const = default;
  constexpr Quantity operator-() const { return Quantity(-base_); }
  constexpr Quantity operator+(Quantity o) const { return Quantity(base_ + o.base_); }
  constexpr Quantity operator-(Quantity o) const { return Quantity(base_ - o.base_); }
  constexpr Quantity operator*(double k) const { return Quantity(base_ * k); }
  constexpr Quantity operator/(double k) const { return Quantity(base_ / k); }
  constexpr Quantity& operator+=(Quantity o) { return *this = *this + o; }
  constexpr Quantity& operator-=(Quantity o) { return *this = *this - o; }
  constexpr Quantity& operator*=(double k) { return *this = *this * k; }
  constexpr Quantity& operator/=(double k) { return *this = *this / k; }

 private:
  double base_ = 0;
};

template <Dimension D>
constexpr auto quantity_or_number(double base_units) {
  if constexpr (D == Dimension{}) {
    return base_units;
  } else {
    return Quantity<D>(base_units);
  }
}
template <Dimension A, Dimension B>
constexpr auto operator*(Quantity<A> a, Quantity<B> b) {
  return quantity_or_number<A + B>(a.base() * b.base());
}
template <Dimension A, Dimension B>
constexpr auto operator/(Quantity<A> a, Quantity<B> b) {
  return quantity_or_number<A - B>(a.base() / b.base());
}
template <Dimension D>
constexpr Quantity<D> operator*(double k, Quantity<D> q) {
  return q * k;
}
template <Dimension D>
constexpr auto operator/(double k, Quantity<D> q) {
  return quantity_or_number<Dimension{} - D>(k / q.base());
}

using Seconds = Quantity<Dimension{.time = 1}>;
using Bytes = Quantity<Dimension{.data = 1}>;
using Flops = Quantity<Dimension{.work = 1}>;
using Joules = Quantity<Dimension{.energy = 1}>;
using Usd = Quantity<Dimension{.money = 1}>;
using Metres = Quantity<Dimension{.length = 1}>;
using Amperes = Quantity<Dimension{.time = -1, .charge = 1}>;
using Frequency = decltype(1 / Seconds{1});
using Bandwidth = decltype(Bytes{1} / Seconds{1});
using FlopRate = decltype(Flops{1} / Seconds{1});
using Watts = decltype(Joules{1} / Seconds{1});
using Volts = decltype(Watts{1} / Amperes{1});
using UsdPerMetre = decltype(Usd{1} / Metres{1});
using UsdRate = decltype(Usd{1} / Seconds{1});
using UsdPerJoule = decltype(Usd{1} / Joules{1});
using UsdPerWatt = decltype(Usd{1} / Watts{1});
using UsdPerByte = decltype(Usd{1} / Bytes{1});
using UsdPerBandwidth = decltype(Usd{1} / Bandwidth{1});

namespace units {
inline constexpr Seconds microsecond{1e-6}, millisecond{1e-3}, second{1}, minute{60}, hour{3600}, day{86400};
inline constexpr Seconds year = 365 * day, month = year / 12;
inline constexpr Bytes byte{1}, kilobyte{1e3}, megabyte{1e6}, gigabyte{1e9}, terabyte{1e12};
inline constexpr Bytes kib{1024}, mib = 1024 * kib, gib = 1024 * mib;
// A bit is a unit and not a type, so a count of bits can never be mistaken for one of bytes.
inline constexpr Bytes bit = byte / 8;
inline constexpr Bandwidth gb_s = gigabyte / second, gbps = 1e9 * bit / second;
inline constexpr Flops flop{1};
inline constexpr FlopRate tflops{1e12};
inline constexpr Watts watt{1}, kilowatt{1e3};
inline constexpr Joules kwh = kilowatt * hour;
inline constexpr Usd usd{1};
inline constexpr Metres metre{1};
inline constexpr Amperes ampere{1};
inline constexpr Volts volt{1};
}  // namespace units

}  // namespace flopcast::core
