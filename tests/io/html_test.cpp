#include "engine/io/writers/html.hpp"

#include "engine/io/writers/svg.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

Answer answer_saying(const std::string& text) {
  const Chart chart{text, ChartKind::bars, {text}, {text}, {text}, {{text, {{0, 1, text}}}, {"b"}}, {{0, 1, text}}};
  return {text,
          {{text,
            {Paragraph{text, true}, Figures{{text, text, text}}, Table{text, {{text}}, {{text}}}, chart,
             Findings{{Severity::warning, text, text}}}}}};
}

}  // namespace

TEST_CASE("The user's text stays text everywhere in a report", "[html]") {
  const Resolved resolved = resolved_of(R"({"cluster": {"gpu": {"base": "h100-sxm", "name": "<q>"}, "gpus": 8}})");
  const std::string html = html_report(answer_saying("<q>\"&"), resolved);
  CHECK(has(html, "<h1>&#60;q&#62;&#34;&#38;</h1>"));
  CHECK_FALSE(has(html, "<q>"));
}

TEST_CASE("A report holds its charts and needs no other file", "[html]") {
  const std::string html = html_report(answer_saying("a"), resolved_of(R"({"cluster": {"gpu": "b200", "gpus": 8}})"));
  CHECK(has(html, "<svg"));
  for (const char* outside : {"<script", "<link", "src=", "url(", "href=\"http"}) CHECK_FALSE(has(html, outside));
}

TEST_CASE("A report tells the scenario's settings from defaults, and gives the catalog's sources", "[html]") {
  const Resolved resolved =
      resolved_of(R"({"cluster": {"gpu": {"base": "h100-sxm", "price_usd": 27123}, "gpus": 64}})");
  const std::string html = html_report({}, resolved);
  CHECK(has(html, R"(<td>GPU: Price</td><td>27,123 USD</td><td>scenario</td>)"));
  CHECK(has(html, R"(<td>GPUs per node</td><td>8</td><td>default</td>)"));
  CHECK(has(html, resolved.scenario.cluster.gpu.provenance("bf16_tflops").source));
  // The switch is named neither in the scenario nor by the GPU: the transport picks it.
  CHECK(has(html, "<td>Switch: " + resolved.scenario.cluster.fabric.switch_model->id));
  CHECK(has(html, markup_escaped(resolved.scenario.finance.sources.at("on_demand_usd_per_gpu_hour")->source)));
  CHECK_FALSE(has(html, "Global batch"));
  CHECK_FALSE(has(html, "Rented GPU"));
}

}  // namespace flopcast::core
