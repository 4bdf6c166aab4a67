#include <fmt/core.h>

#include "engine/io/json/json.hpp"
#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/writers/answer_writer.hpp"
#include "engine/io/writers/csv_writer.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/study/report.hpp"
#include "models/base/random.hpp"
#include "models/schema/field.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

constexpr int scenarios_drawn = 60;

class Draw {
 public:
  explicit Draw(int seed) : random_(seed, "scenario") {}

  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[random_.below(static_cast<int>(choices.size()))];
  }
  void set(std::string_view key, std::initializer_list<Value> choices) { document.set(key, among(choices)); }
  void set_between(std::string_view key, double low, double high) {
    document.set(key, low + random_.below(101) * (high - low) / 100);
  }

  Document document;

 private:
  RandomStream random_;
};

void draw_training(Draw& draw) {
  const std::string model = draw.among({"llama3-1b", "llama3-8b", "llama3-70b", "mixtral-8x7b", "gemma2-9b"});
  const int tp = draw.among({1, 2, 8}), pp = draw.among({1, 2, 4}), cp = draw.among({1, 1, 2}),
            dp = draw.among({8, 16, 24});
  draw.set("model", {model});
  draw.set("cluster.gpus", {tp * pp * cp * dp});
  draw.set("training.global_batch", {dp, 4 * dp, 16 * dp});
  draw.set("training.seq_len", {2048, 8192});
  draw.set("training.tokens", {"10B", "2T"});
  draw.set("training.placement", {"packed", "random"});
  draw.set("training.layout",
           {Value::object({{"tp", tp}, {"pp", pp}, {"cp", cp}, {"vpp", 1}, {"micro_batch", 1}, {"etp", 1}})});
  draw.set("training.layout.ep", {model == "mixtral-8x7b" ? draw.among({1, 8}) : 1});
  draw.set("training.layout.sequence_parallel", {tp > 1});
  draw.set("training.layout.zero", {0, 1, pp == 1 ? 3 : 1});
  draw.set("training.layout.recompute", {"none", "selective", "full"});
}

Document random_scenario(int seed) {
  Draw draw(seed);
  draw.set("seed", {seed});
  draw.set("cluster.gpu", {"a100-sxm-80gb", "h100-sxm", "b200", "gb200", "mi300x", "l40s"});
  draw.set("cluster.fabric.transport", {"infiniband", "roce", "efa", "tcp"});
  draw.set("cluster.fabric.nic_gbps", {25, 100, 400});
  draw.set("cluster.fabric.oversubscription", {1, 2, 4});
  draw.set("cluster.fabric.switch_ports", {32, 64});
  draw.set("cluster.storage", {"lustre", "nfs", "object"});
  draw_training(draw);
  draw.set("finance.years", {1, 3, 5});
  draw.set("finance.tax_rate", {0, 0.21});
  draw.set_between("demand.utilization", 0.1, 1);
  draw.set_between("finance.discount_rate", 0, 0.25);
  draw.set_between("cluster.gpu.price_usd", 5000, 50000);
  draw.set_between("finance.electricity_usd_per_kwh", 0.02, 0.4);
  draw.set_between("finance.on_demand_usd_per_gpu_hour", 2, 8);
  draw.set_between("finance.reserved_usd_per_gpu_hour", 1, 4);
  return draw.document;
}

Answer answer_to(const Document& document) {
  Context context;
  const Resolved resolved = resolve(document, test_library());
  return present(resolved, simulate(resolved, {.depth = Depth::figures}, context));
}

// A NaN is written as null, so a figure must be there and be a number.
double figure(const Answer& answer, const std::string& key) {
  const Value* value = answer.data.at_path(key);
  CAPTURE(key);
  REQUIRE((value != nullptr && value->is(Value::Type::number)));
  return value->number();
}

Document scaled(Document document, const std::string& key, double factor) {
  const Value resolved = to_value(resolve(document, test_library()).scenario);
  document.set(key, factor * resolved.at_path(key)->number());
  return document;
}

void check_signs(const Answer& answer) {
  for (const char* key : {"step.time_s", "step.mfu", "memory.peak_gib", "power.it_kw", "power.peak_kw",
                          "cost.capex_usd", "cost.options.buy.total_usd", "cost.options.on_demand.present_cost_usd"}) {
    CHECK(figure(answer, key) > 0);
  }
  for (const auto& [key, value] : flattened(answer.data)) {
    CAPTURE(key, value.brief());
    const bool may_be_negative =
        key.starts_with("cost.") && !key.ends_with("total_usd") && !key.ends_with("present_cost_usd");
    if (value.number() < 0) CHECK(may_be_negative);
  }
  const std::string text = written(answer, Format::text);
  for (const char* word : {" nan", "-nan", "$nan", " inf ", "$inf", " inf%"}) CHECK_FALSE(contains(text, word));
}

TEST_CASE("Any valid scenario gives figures that make sense together", "[properties]") {
  const Document document = random_scenario(GENERATE(range(0, scenarios_drawn)));
  CAPTURE(json_line(document.own));
  const Answer answer = answer_to(document);
  check_signs(answer);

  double parts = 0;
  for (const Member& part : answer.data.at_path("step.breakdown_s")->members()) parts += part.value.number();
  // Each part is measured on its own, and the clock rounds every event up to a picosecond.
  CHECK(parts == Approx(figure(answer, "step.time_s")).epsilon(1e-7));
  CHECK(figure(answer, "step.mfu") <= figure(answer, "step.hfu") * (1 + 1e-12));
  CHECK(figure(answer, "step.hfu") <= 1);
  CHECK(figure(answer, "memory.peak_gib") <= figure(answer, "memory.needed_gib"));
  CHECK(figure(answer, "power.it_kw") <= figure(answer, "power.facility_kw"));
}

TEST_CASE("Faster links never slow a fixed layout", "[properties]") {
  const Document document = random_scenario(GENERATE(range(0, scenarios_drawn)));
  CAPTURE(json_line(document.own));
  const Document faster = scaled(scaled(document, "cluster.fabric.nic_gbps", 2), "cluster.gpu.scale_up_gb_s", 2);
  CHECK(figure(answer_to(faster), "step.time_s") <= 1.01 * figure(answer_to(document), "step.time_s"));
}

TEST_CASE("A higher price never lowers a present cost", "[properties]") {
  const Document document = random_scenario(GENERATE(range(0, scenarios_drawn / 2)));
  const Answer before = answer_to(document);
  for (const char* price : {"cluster.gpu.price_usd", "finance.electricity_usd_per_kwh",
                            "finance.on_demand_usd_per_gpu_hour", "finance.reserved_usd_per_gpu_hour"}) {
    CAPTURE(json_line(document.own), price);
    const Answer after = answer_to(scaled(document, price, 1.5));
    double rise = 0;
    for (const char* option : {"buy", "lease", "on_demand", "reserved"}) {
      const std::string key = fmt::format("cost.options.{}.present_cost_usd", option);
      CHECK(figure(after, key) >= figure(before, key) * (1 - 1e-12));
      rise += figure(after, key) - figure(before, key);
    }
    CHECK(rise > 0);
  }
}

TEST_CASE("Saving and loading a scenario changes nothing", "[properties]") {
  const Document document = random_scenario(GENERATE(range(0, scenarios_drawn / 2)));
  const Document saved = parse_document(json_text(document.own), "saved.json");
  CHECK(json_line(to_value(resolve(saved, test_library()).scenario)) ==
        json_line(to_value(resolve(document, test_library()).scenario)));
  CHECK(figure(answer_to(saved), "step.time_s") == figure(answer_to(document), "step.time_s"));
}

}  // namespace
}  // namespace flopcast::core
