#include "models/finance/cost_basis.hpp"
#include "models/finance/cost_model.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

// A GPU costs $1,000 a month to own, $1,460 on demand and $1,095 reserved, and nothing else costs anything.
constexpr const char* plain_prices =
    R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "model": "llama3-70b", "serving": {},
  "finance": {"discount_rate": 0, "resale_share": 0, "installation_share": 0, "spares_share_per_year": 0, "staff": 0,
    "support_share_per_year": 0, "hosting": "own-facility", "facility_usd_per_kw": 0, "cloud_support_share": 0,
    "egress_usd_per_gb": 0, "on_demand_usd_per_gpu_hour": 2, "reserved_usd_per_gpu_hour": 1.5,
    "api_input_usd_per_million_tokens": 1, "api_output_usd_per_million_tokens": 4}})";

// A replica of two GPUs gives 400 tokens a second. The day's thirds need three, two and one of them.
CostModel priced_service(std::initializer_list<std::string> settings = {}) {
  CostBasis basis{.pools = {{8, purchase_from_catalog({{BillCategory::gpu, "GPU", 8, 36'000 * units::usd}})}},
                  .utilization = 0.5};
  basis.service = {.output_rate = 1000 / units::second,
                   .input_per_output = 2,
                   .cached_share = 0.5,
                   .replica_gpus = 2,
                   .node_gpus = 8,
                   .replicas_needed = 2.5,
                   .load_curve = {1, 0.5, 0.1}};
  return build_cost_model(scenario_of(plain_prices, settings).finance, basis);
}

constexpr double monthly_millions = 1000 * (1.6 / 3) * 730 * 3600 / 1e6;

TEST_CASE("Tokens pay for whole nodes when owned, and for each hour's replicas on demand", "[finance]") {
  // Tax at one rate, with nothing discounted, moves no price before tax.
  const CostModel model = priced_service({GENERATE("finance.tax_rate=0", "finance.tax_rate=0.3")});
  const TokenCostLines& tokens = *model.tokens;
  CHECK(model.value(tokens.volume) == Approx(monthly_millions));
  CHECK(model.value(tokens[TokenSource::buy].per_million) == Approx(8 * 1000 / monthly_millions));
  CHECK(model.value(tokens[TokenSource::on_demand].per_million) == Approx((6 + 4 + 2) / 3.0 * 1460 / monthly_millions));
  CHECK(model.value(tokens[TokenSource::reserved].per_million) == Approx(8 * 1095 / monthly_millions));
  CHECK(model.value(tokens[TokenSource::api].per_million) == Approx(4 + 2 * 1));
  CHECK(model.ledger.word(tokens.cheapest) == "on_demand");

  Trial doubled(model.ledger, {model.inputs.service->volume_factor}, {tokens.cheapest}, 36);
  doubled.set(model.inputs.service->volume_factor, 2);
  doubled.run();
  CHECK(doubled.value(tokens[TokenSource::buy].per_month) == Approx(16 * 1000));
  CHECK(doubled.value(tokens[TokenSource::on_demand].per_month) == Approx((10 + 6 + 2) / 3.0 * 1460));
}

TEST_CASE("An option wins from the volume at which its smallest deployment pays, if that can serve it", "[finance]") {
  const CostModel model = priced_service();
  const TokenCostLines& tokens = *model.tokens;
  CHECK(model.value(*tokens[TokenSource::buy].beats_api_from) == Approx(8 * 1000 / 6.0));
  CHECK(model.value(*tokens[TokenSource::on_demand].beats_api_from) == Approx(2 * 1460 / 6.0));
  // A full node is in use for 53% of the time, and owning needs 1,000 / 1,460 of it.
  CHECK_FALSE(model.figure(tokens.buying_beats_on_demand_from));

  const CostModel dear = priced_service({"finance.on_demand_usd_per_gpu_hour=4"});
  const double of_a_full_gpu = 200 * 730 * 3600 / 1e6;
  CHECK(dear.value(dear.tokens->buying_beats_on_demand_from) == Approx(8 * 1000 / 2920.0 * of_a_full_gpu));

  // At $3, a node would have to serve 2,667 million, and its four replicas serve 2,243.
  const CostModel cheap =
      priced_service({"finance.api_input_usd_per_million_tokens=0.5", "finance.api_output_usd_per_million_tokens=2"});
  CHECK_FALSE(cheap.figure((*cheap.tokens)[TokenSource::buy].beats_api_from));
  CHECK(cheap.ledger.word(cheap.tokens->cheapest) == "api");
}

TEST_CASE("An API's price follows its cache, and is the catalog's unless the scenario has one", "[finance]") {
  const CostModel cached = priced_service({"finance.api_cached_usd_per_million_tokens=0.2"});
  CHECK(cached.value((*cached.tokens)[TokenSource::api].per_million) == Approx(4 + 2 * (0.5 * 1 + 0.5 * 0.2)));

  const char* listed = R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "model": "llama3-70b", "serving": {}})";
  const Finance groq = scenario_of(listed, {"finance.api_provider=Groq"}).finance;
  CHECK(*groq.api_input_price / units::usd == Approx(0.59));
  CHECK(*groq.api_output_price / units::usd == Approx(0.79));
  CHECK_FALSE(scenario_of(listed, {"model=gpt3-175b"}).finance.api_output_price);
  CHECK(contains(refusal_of([&] { scenario_of(listed, {"finance.api_provider=grok"}); }), "groq"));
  CHECK(contains(
      refusal_of([&] { scenario_of(listed, {"model=gpt3-175b", "finance.api_input_usd_per_million_tokens=1"}); }),
      "api_output_usd_per_million_tokens"));
}

}  // namespace
}  // namespace flopcast::core
