#pragma once
#include <optional>
#include <string>
#include <string_view>
#include "models/base/choice.hpp"

namespace flopcast::core {

// clang-format off
enum class CurrencyCode {
  usd, eur, gbp, chf, jpy, cad, aud, inr, cny, krw, sgd, sek, nok, dkk, pln, czk, aed, sar, ils, brl,
};
// clang-format on
constexpr auto names_of(CurrencyCode) {
  return names("USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "INR", "CNY", "KRW", "SGD", "SEK", "NOK", "DKK", "PLN",
               "CZK", "AED", "SAR", "ILS", "BRL");
}

// What stands before an amount: "€", or "CHF " where there is no sign.
std::string sign_of(CurrencyCode code);
// From its sign or its code.
std::optional<CurrencyCode> currency_marked(std::string_view mark);

struct Currency {
  CurrencyCode code = CurrencyCode::usd;
  double rate = 1;  // dollars for one unit
};

// All money is held in dollars. While one of these lives, its thread writes amounts as text in another currency.
class ShownCurrency {
 public:
  explicit ShownCurrency(Currency currency);
  ShownCurrency(const ShownCurrency&) = delete;
  ShownCurrency& operator=(const ShownCurrency&) = delete;
  ~ShownCurrency();

  static Currency now();

 private:
  Currency outer_;
};

}  // namespace flopcast::core
