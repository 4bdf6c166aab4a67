#include "engine/io/readers/quote_columns.hpp"

#include "models/finance/finance.hpp"

namespace flopcast::core {

std::vector<TableColumn> quote_columns(const Value& headings) {
  std::vector<TableColumn> columns = {
      {{"item", "description", "item description", "product description", "product", "name", "part", "bezeichnung",
        "beschreibung", "désignation", "omschrijving"},
       true},
      {{"quantity", "qty", "units", "count", "menge", "anzahl", "quantité", "aantal"}, true},
      {{"net unit price", "unit net price", "unit price", "unit price usd", "unit cost", "unit cost usd", "price each",
        "price per unit", "net price", "price", "price usd", "list price", "einzelpreis", "prix unitaire"},
       true,
       "unit price"},
      {{"net amount", "net total", "amount", "line total", "line value", "extended price", "ext price", "total",
        "total price", "total usd", "gesamtpreis", "betrag", "montant", "bedrag"}},
      {{"category", "type", "kind"}},
      {{"includes", "include", "included", "contains"}},
      {{"discount", "disc", "discount pct", "discount percent", "rabatt", "remise"}},
      {{"term", "term years", "term months", "duration", "years", "months", "laufzeit"}},
      {{"description", "item description", "product description"}},
      {{"list price", "unit list price", "list unit price", "msrp"}},
      {{"pos", "position", "line", "line no", "no", "item no", "item"}},
      {{"currency", "ccy", "währung", "devise"}}};
  std::size_t column = 0;
  for (const Field& field : QuoteColumns::record().fields) {
    const Value* given = headings.find(field.key);
    if (given != nullptr && !given->text().empty())
      columns[column] = {{given->text()}, true, "finance.quote_columns." + field.key};
    ++column;
  }
  return columns;
}

}  // namespace flopcast::core
