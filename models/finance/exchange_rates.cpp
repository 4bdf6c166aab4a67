#include "models/finance/exchange_rates.hpp"

#include <fmt/core.h>
#include "models/schema/reading.hpp"

namespace flopcast::core {

Currency ExchangeRates::currency(CurrencyCode code, std::string_view subject) const {
  if (code == CurrencyCode::usd) return {};
  if (const auto found = rates.find(code); found != rates.end()) return {code, found->second};
  throw InputError(
      fmt::format("exchange_rates.{}", name_of(code)),
      fmt::format("missing, and {0} in {1}. Give the dollars that one {1} costs.", subject, name_of(code)));
}

const Record& ExchangeRates::record() {
  static const Record record = [] {
    Record codes;
    for (std::size_t i = index_of(CurrencyCode::usd) + 1; i < names_of(CurrencyCode{}).size(); ++i) {
      const auto code = static_cast<CurrencyCode>(i);
      Field& field = codes.fields.emplace_back();
      field.key = name_of(code);
      field.help = fmt::format("Dollars for one {}.", field.key);
      field.rules = {.min = 1e-5, .max = 10};
      field.optional = true;
      field.read = [code](void* owner, const Field& self, const Value& value, Reading&) {
        static_cast<ExchangeRates*>(owner)->rates[code] = Reading::number(self, value);
      };
      field.write = [code](const void* owner, const Field&) {
        const auto& given = static_cast<const ExchangeRates*>(owner)->rates;
        return given.contains(code) ? Value(given.at(code)) : Value();
      };
    }
    return codes;
  }();
  return record;
}

}  // namespace flopcast::core
