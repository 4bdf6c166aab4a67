#include <cmath>

#include "models/ledger/ledger.hpp"
#include "models/ledger/time_value.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::core {
namespace {

// Lines are called a, b, c and so on.
class Letters : public Addressing {
 public:
  std::string address(LineId line, Reach reach) const override {
    return static_cast<char>('a' + line.index) + std::string(reach == Reach::here ? "" : "[]");
  }
  std::string ranges(std::span<const Formula> /*lines*/) const override { return "range"; }
  std::string choice(LineId /*line*/, int index) const override { return "word" + std::to_string(index); }
};

LineId given(Ledger& book, const char* key, double value) { return book.give({key, key}, {value}); }

LineId months(Ledger& book) { return book.count_periods("Month", Period::monthly, 0); }

}  // namespace

TEST_CASE("interest arithmetic matches numpy-financial and Excel's manual", "[finance]") {
  using Flows = std::vector<double>;
  CHECK(net_present_value(0.08, Flows{-40'000, 5'000, 8'000, 12'000, 30'000}) == Approx(3065.22267).margin(1e-5));
  CHECK(internal_rates(Flows{-100, 39, 59, 55, 20}).at(0) == Approx(0.28095).margin(5e-6));
  CHECK(internal_rates(Flows{-100, 0, 0, 74}).at(0) == Approx(-0.0955).margin(5e-5));
  CHECK(internal_rates(Flows{-700, 120, 150, 180, 210, 260}).at(0) == Approx(0.087).margin(5e-4));
  CHECK(internal_rates(Flows{-700, 120, 150, 180, 210}).at(0) == Approx(-0.021).margin(5e-4));
  CHECK(level_payment(0.075 / 12, 180, 200'000, 0, false) == Approx(1854.0247).margin(1e-4));
}

TEST_CASE("flows may have no rate of return, or several", "[finance]") {
  CHECK(internal_rates(std::vector<double>{-100, -5, -5}).empty());
  CHECK(internal_rates(std::vector<double>{0, 0, 0}).empty());
  // -100 (x - 1.1)(x - 1.2), where x is one plus the rate.
  const std::vector<double> rates = internal_rates(std::vector<double>{-100, 230, -132});
  REQUIRE(rates.size() == 2);
  CHECK(rates[0] == Approx(0.1));
  CHECK(rates[1] == Approx(0.2));
}

TEST_CASE("payments in advance bring a debt down to its residual", "[finance]") {
  const double rate = GENERATE(0.0, 0.01);
  const double payment = level_payment(rate, 24, 1000, 150, true);
  double owed = 1000;
  for (int month = 1; month <= 24; ++month) {
    owed = (owed - payment) * (1 + rate);
    CHECK(balance_after(rate, month, payment, 1000) == Approx(owed));
  }
  CHECK(owed == Approx(150));
}

TEST_CASE("a formula prints with just the brackets that it needs", "[finance]") {
  const LineId a{0}, b{1}, c{2};
  const auto text = [](const Formula& formula) { return spreadsheet_text(formula, Letters()); };
  CHECK(text(a + b * c) == "a+b*c");
  CHECK(text((a + b) * c) == "(a+b)*c");
  CHECK(text(a - (b - c)) == "a-(b-c)");
  CHECK(text(a / (b * c)) == "a/(b*c)");
  CHECK(text(a * -(b + c)) == "a*(-(b+c))");
  CHECK(text(a - Formula(-0.5)) == "a-(-0.5)");
  CHECK(text(equals(a < b, known(c))) == "a<b=ISNUMBER(c)");
  CHECK(text(when(is_choice(a, 1), round_up(b), none())) == R"(IF(a="word1",ROUNDUP(b,0),"none"))");
  CHECK(text(payment_for(a, 12, b, c)) == "PMT(a,12,-b,c,1)");
  CHECK(text(sum_product(a, b)) == "SUMPRODUCT(a[],b[])");
}

TEST_CASE("a ledger works along its rows as a spreadsheet does", "[finance]") {
  Ledger book;
  const LineId month = months(book), missing = given(book, "missing", std::nan("")), two = given(book, "two", 2);
  const LineId doubled = book.monthly("", month * two);
  CHECK(book.row(book.monthly("", running_total(doubled)))[10] == 10 * 11);
  CHECK(book.row(book.monthly("", previous(doubled)))[10] == 18);
  CHECK(book.row(book.monthly("", choose(least({month + 1, 2}), {7, 8})))[0] == 7);
  const LineId year = book.monthly("", round_up(month / 12));
  CHECK(book.value(book.once("", "", sum_where(year, 1, doubled))) == 12 * 13);
  CHECK(book.value(book.once("", "", row_max(doubled))) == 2 * most_months);
  CHECK(book.value(book.once("", "", least({missing, two, 3}))) == 2);
  CHECK(book.value(book.once("", "", when(known(missing), missing, 5))) == 5);
  CHECK_FALSE(book.figure(missing));
  CHECK_THROWS_AS(given(book, "two", 3), std::logic_error);
}

TEST_CASE("a what-if and a trial redo only the lines between the change and the result", "[finance]") {
  Ledger book;
  const LineId price = given(book, "price", 3), hours = given(book, "hours", 10);
  const LineId overhead = book.once("overhead", "", hours * 2), rent = book.once("rent", "", price * hours);
  book.once("aside", "", price + 1);
  const LineId total = book.once("total", "", rent + overhead);
  CHECK(book.between({price}, {total}) == std::vector{rent, total});

  CHECK(book.value(book.what_if(price, price + 1, {total}).front()) == 60);
  Trial trial(book, {price}, {total}, 0);
  trial.set(price, 5);
  trial.run();
  CHECK(trial.value(total) == 70);
  CHECK(book.value(total) == 50);
}

}  // namespace flopcast::core
