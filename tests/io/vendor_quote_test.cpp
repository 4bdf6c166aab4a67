#include <algorithm>
#include <cstdlib>
#include "engine/io/readers/price_readers.hpp"
#include "engine/io/workbook/xlsx.hpp"
#include "models/base/spelling.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

Quote saved_quote(std::string_view text, const Value& headings = Value::object()) {
  return read_quote(ScratchFolder().write("quote.csv", text), headings);
}

double total_of(std::string_view text) { return saved_quote(text).total() / units::usd; }

constexpr std::string_view bundled = R"(Offer 114,,,,,,
No.,Description,Qty,List price (EUR),Discount %,Net unit price (EUR),Total (EUR)
1,8U HGX H200 server,64,340000,12,299200,19148800
1.1,H200 baseboard,64,,,,
1.2,ConnectX-7 adapter,512,,,,
2,InfiniBand switch,24,33000,20,26400,633600
3,Optics and cables,1,,,1096320,1096320
4,Storage appliance,2,260000,15,221000,442000
5,Management switch,4,21000,20,16800,67200
6,Hardware support for 5 years,64,29000,10,26100,1670400
7,60-month software subscription,512,15500,70,4650,2380800
8,Installation,1,,,240000,240000
9,Shipping,1,,,60000,60000
10,Project discount,1,,,-500000,-500000
,Net,,,,,25239120
,VAT 21%,,,,,5300215.2
,Gross,,,,,30539335.2)";

void run_python(const ScratchFolder& folder, const std::string& script) {
  const std::string command =
      "cd '" + folder.path("") + "' && /usr/bin/python3 '" + folder.write("make.py", script) + "'";
  REQUIRE(std::system(command.c_str()) == 0);
}

}  // namespace

TEST_CASE("a bundle's unpriced children, its terms and its VAT are read alike from CSV and xlsx", "[finance]") {
  const ScratchFolder folder;
  Spreadsheet file("Quote");
  file.add_sheet("Cover").put(0, 0, "Our offer");
  Sheet sheet = file.add_sheet("Prices");
  int row = 2;
  for (const std::string_view line : split(bundled, '\n')) {
    int column = 0;
    for (const std::string_view cell : split(line, ',')) {
      const std::string text(cell);
      const bool number = column > 1 && !text.empty() && (is_digit(text[0]) || text[0] == '-');
      if (!text.empty()) sheet.put(row, column, number ? Value(std::stod(text)) : Value(text));
      ++column;
    }
    ++row;
  }
  file.save(folder.path("quote.xlsx"));

  for (const Quote& quote : {saved_quote(bundled), read_quote(folder.path("quote.xlsx"))}) {
    CHECK(quote.marked_currency == CurrencyCode::eur);
    CHECK(quote.without_vat().total() / units::usd == Approx(25'239'120).margin(0.01).epsilon(0));
    CHECK(quote.vat() / units::usd == Approx(0.21 * 25'239'120));
    REQUIRE(quote.lines.size() == 13);
    CHECK(quote.lines[2].cost() == Usd{});
    CHECK(quote.lines[7].prepaid.value().kind == PrepaidKind::support);
    CHECK(quote.lines[8].prepaid.value().kind == PrepaidKind::software);
    for (const int line : {7, 8}) CHECK(quote.lines[line].prepaid.value().term / units::year == Approx(5));
  }
}

TEST_CASE("a yearly price is paid for each year of its term", "[finance]") {
  CHECK(total_of("Item,Qty,Term (years),Unit price\nServer,1,,100\nLicence per GPU per year,512,3,4500\nSupport per "
                 "year,64,3,6000\n") == 100 + 8'064'000);
  CHECK(total_of("Item,Qty,Term,Unit price\nSupport /mo,2,36 months,10\nSupport,2,3 years,1000\n") ==
        Approx(720 + 2000));
  CHECK(total_of("Item,Qty,Years,Unit price,Amount\nSupport,2,3,1000,6000\nAnnual licence,1,3,50,50\n") == 6050);
  CHECK(saved_quote("Item,Qty,Unit price\nSupport per year,2,1000\n").findings.at(0).code == "quote_term");
  CHECK(contains(refusal_of([] { saved_quote("Item,Qty,Term,Unit price\nSupport,2,12,1000\n"); }),
                 "3 years or 36 months"));
}

TEST_CASE("a total is known by its sum, in any language", "[finance]") {
  const std::string servers = "Item,Qty,Unit price,Total\nGPU server,8,250000,2000000\n";
  for (const char* words : {"Amount due", "Zu zahlen", "合計"})
    CHECK(total_of(servers + words + ",,,2000000\n") == 2e6);
  CHECK(total_of(servers +
                 "Switch,2,500,1000\nÜbertrag,,,2001000\nÜbertrag,,,2001000\nRack,1,7,7\nÀ payer,11,,2001007\n") ==
        2'001'007);
  CHECK(total_of(servers + "Freight,,,4000\nInstallation,,,4000\n") == 2'008'000);
  CHECK(total_of(servers + "Freight,,,4000\nHandling fee,,,4000\n") == 2'008'000);
}

TEST_CASE("spacer rows, units of quantity and the user's own headings are read", "[finance]") {
  CHECK(total_of("Item,Qty,Unit price,Amount\nGPU server,1,\"$260,000\",\"$260,000\"\n,,$0,$0\nRack,1,$800,$800\n") ==
        260'800);
  CHECK(total_of("Item,Qty,Unit price,Total\nGPU server,8 pcs,USD 250000.00,\n") == 2e6);
  const Value headings = Value::object({{"item", "Vara"}, {"quantity", "Antal"}, {"unit_price", "Pris"}});
  CHECK(saved_quote("Vara,Antal,Pris,Price\nServer,2,300,999\n", headings).total() / units::usd == 600);
  CHECK(contains(refusal_of([&] { saved_quote("Vara,Antal,Price\nServer,2,300\n", headings); }),
                 "finance.quote_columns.unit_price"));
  CHECK(contains(refusal_of([] { saved_quote("Item,Qty,Price\nServer,2,€300\nSwitch,1,$20\n"); }), "one currency"));
}

TEST_CASE("support and VAT are not hardware, and another GPU is noticed", "[finance]") {
  CHECK(category_described("GPU\u00A0server") == CostCategory::server);
  CHECK(category_described("ProSupport Plus 5 years") == CostCategory::services);
  CHECK(saved_quote("Description;Qty;Unit price\nServer;1;100,00 €\nMwSt. 19%;1;19,00 €\n").vat() / units::usd == 19);
  const Bill bill = {{BillCategory::gpu, "H200 SXM", 8, 30'000 * units::usd},
                     {BillCategory::host, "Host", 1, 50'000 * units::usd}};
  const auto warns = [&](const std::string& item) {
    const Purchase purchase =
        purchase_from_quote(bill, saved_quote("Item,Qty,Unit price\n" + item + ",1,260000\n"), true);
    return std::ranges::count(purchase.findings, "quote_other_gpu", &Finding::code) == 1;
  };
  CHECK(warns("HGX H100 80GB server"));
  CHECK_FALSE(warns("Server with 8 H200s"));
  CHECK_FALSE(warns("GPU server"));
}

TEST_CASE("a workbook's formats give its shares and its currency, and a hostile one is refused", "[finance]") {
  const ScratchFolder folder;
  run_python(folder, R"(
import openpyxl, zipfile
book = openpyxl.Workbook()
sheet = book.active
sheet.append(["Item", "Qty", "Unit price", "Discount"])
sheet.append(["Server", 2, 1.125, 0.2])
sheet["C2"].number_format, sheet["D2"].number_format = "#,##0.00\\ [$€-407]", "0%"
book.save("formats.xlsx")
sheet["B2"] = "=1+1"
book.save("formula.xlsx")
sheet["B2"], sheet["A1000000"] = 2, "far"
book.save("far.xlsx")

def rewritten(name, parts):
    with zipfile.ZipFile("formats.xlsx") as old, zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as new:
        for part in old.namelist():
            new.writestr(part, parts.pop(part, None) or old.read(part))
        for part, text in parts.items():
            new.writestr(part, text)

cells = "xl/worksheets/sheet1.xml"
rewritten("bomb.xlsx", {cells: " " * 20_000_000})
rewritten("echo.xlsx", {"xl/sharedStrings.xml": "<sst><si><t>" + "a" * 100_000 + "</t></si></sst>",
                        cells: "<worksheet><sheetData>" + '<row><c t="s"><v>0</v></c></row>' * 90_000 + "</sheetData></worksheet>"})
rewritten("cut.xlsx", {cells: "<worksheet><sheetData><row>"})
)");
  const Quote quote = read_quote(folder.path("formats.xlsx"));
  CHECK(quote.total() / units::usd == Approx(2 * 1.125 * 0.8));
  CHECK(quote.marked_currency == CurrencyCode::eur);
  folder.write("text.xlsx", "Item,Qty,Price\n");
  for (const auto& fault : {std::pair{"bomb", "16 MiB"},
                            {"echo", "16 MiB"},
                            {"far", "100000 rows"},
                            {"cut", "damaged"},
                            {"formula", "never calculated"},
                            {"text", "not an Excel workbook"}}) {
    CAPTURE(fault.first);
    CHECK(contains(refusal_of([&] { read_quote(folder.path(std::string(fault.first) + ".xlsx")); }), fault.second));
  }
}

}  // namespace flopcast::core
