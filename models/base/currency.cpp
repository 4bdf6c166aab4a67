#include "models/base/currency.hpp"

#include <utility>

namespace flopcast::core {
namespace {

constexpr auto currency_signs = names("$", "€", "£", "", "¥", "C$", "A$", "₹", "CN¥", "₩", "S$");

Currency& shown_on_this_thread() {
  thread_local Currency shown;
  return shown;
}

}  // namespace

std::string sign_of(CurrencyCode code) {
  const bool has_sign = index_of(code) < currency_signs.size() && !currency_signs[index_of(code)].empty();
  return has_sign ? std::string(currency_signs[index_of(code)]) : std::string(name_of(code)) + " ";
}

std::optional<CurrencyCode> currency_marked(std::string_view mark) {
  for (std::size_t i = 0; i < names_of(CurrencyCode{}).size(); ++i) {
    const auto code = static_cast<CurrencyCode>(i);
    if (mark == name_of(code) || mark == sign_of(code)) return code;
  }
  return std::nullopt;
}

ShownCurrency::ShownCurrency(Currency currency) : outer_(std::exchange(shown_on_this_thread(), currency)) {}
ShownCurrency::~ShownCurrency() { shown_on_this_thread() = outer_; }
Currency ShownCurrency::now() { return shown_on_this_thread(); }

}  // namespace flopcast::core
