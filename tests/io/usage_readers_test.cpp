#include <fmt/core.h>

#include <filesystem>

#include "engine/io/readers/focus_bill.hpp"
#include "engine/io/readers/prometheus_range.hpp"
#include "engine/io/readers/usage_files.hpp"
#include "models/base/format.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace flopcast::core {
namespace {

using Gpus = std::vector<double>;

struct UsageFiles : ScratchFolder {
  MeasuredUsage usage_of(const std::vector<std::string>& texts, const FilePath& price_list = {}) const {
    std::vector<FilePath> files;
    files.reserve(texts.size());
    for (const std::string& text : texts) files.push_back({write(fmt::format("usage{}", files.size()), text)});
    return read_usage(files, price_list);
  }
  Gpus in_use(const std::vector<std::string>& texts) const { return usage_of(texts).curve.models.at(0).in_use; }
  bool refuses(const std::string& text, std::string_view why) const {
    const std::string message = refusal_of([&] { usage_of({text}); });
    UNSCOPED_INFO(message);
    return contains(message, why);
  }
};

// By the hour, from 2026-01-01. An empty value is a point left out.
std::string dcgm_series(const std::string& metric, const std::string& labels, const std::vector<std::string>& values,
                        int first_hour = 0) {
  std::vector<std::string> points;
  for (int i = 0; i < std::ssize(values); ++i) {
    if (!values[i].empty())
      points.push_back(fmt::format(R"([{},"{}"])", 1767225600 + 3600 * (first_hour + i), values[i]));
  }
  return fmt::format(R"({{"metric":{{"__name__":"DCGM_FI_{}",{}}},"values":[{}]}})", metric, labels, joined(points));
}

std::string range_answer(const std::vector<std::string>& series) {
  return R"({"status":"success","data":{"resultType":"matrix","result":[)" + joined(series) + "]}}";
}

constexpr auto first_gpu = R"("Hostname":"a","gpu":"0")", second_gpu = R"("Hostname":"b","gpu":"0")";

TEST_CASE_METHOD(UsageFiles, "A GPU is in use while it holds over 1 GiB or reports any utilization", "[usage]") {
  const std::string busy = dcgm_series("DEV_GPU_UTIL", first_gpu, {"0", "0", "1", "0"}),
                    memory = dcgm_series("DEV_FB_USED", first_gpu, {"1024", "1025", "0", "0"}),
                    power =
                        dcgm_series("DEV_BOARD_POWER_WATTS", R"("hostname":"a","gpu":"0")", {"70", "100", "600", "80"});
  const UsageCurve curve = usage_of({range_answer({busy, memory, power})}).curve;
  CHECK(curve.models.at(0).in_use == Gpus{0, 1, 1, 0});
  CHECK(*curve.models[0].busy_power / units::watt == Approx(350));
  CHECK(*curve.models[0].idle_power / units::watt == Approx(75));
  CHECK(curve.covered() == 4 * units::hour);
  CHECK(in_use({range_answer({power}), range_answer({memory}), range_answer({busy})}) == Gpus{0, 1, 1, 0});
}

TEST_CASE_METHOD(UsageFiles, "MIG instances and overlapping files count a GPU once", "[usage]") {
  const auto instance = [](int id) { return fmt::format(R"("UUID":"GPU-1","GPU_I_ID":"{}")", id); };
  const UsageCurve curve =
      usage_of({range_answer({dcgm_series("PROF_GR_ENGINE_ACTIVE", instance(1), {"0.5", "0", "0"}),
                              dcgm_series("PROF_GR_ENGINE_ACTIVE", instance(2), {"0.1", "0.2", "0"}),
                              dcgm_series("DEV_POWER_USAGE", instance(1), {"300", "200", "50"}),
                              dcgm_series("DEV_POWER_USAGE", instance(2), {"300", "200", "50"})})})
          .curve;
  CHECK(curve.gpus == 1);
  CHECK(curve.models.at(0).in_use == Gpus{1, 1, 0});
  CHECK(*curve.models[0].busy_power / units::watt == Approx(250));
  CHECK(in_use({range_answer({dcgm_series("DEV_GPU_UTIL", first_gpu, {"9", "0", "9"}, 1)}),
                range_answer({dcgm_series("DEV_GPU_UTIL", first_gpu, {"9", "9", "0"})})}) == Gpus{1, 1, 0, 1});
}

TEST_CASE_METHOD(UsageFiles, "A gap in the readings is not idleness", "[usage]") {
  // The second GPU misses an hour, both miss another, and the second then leaves.
  const UsageCurve curve = usage_of({range_answer({dcgm_series("DEV_GPU_UTIL", first_gpu, {"9", "9", "", "0", "9"}),
                                                   dcgm_series("DEV_GPU_UTIL", second_gpu, {"0", "NaN", "", "9"})})})
                               .curve;
  CHECK(curve.models.at(0).in_use == Gpus{1, 2, 1, 1});
  CHECK(curve.span == 5 * units::hour);
  CHECK(curve.unread_share == Approx(1 / 7.0));
  CHECK(curve.absent_share == Approx(1 / 8.0));
  CHECK(in_use({range_answer({dcgm_series("DEV_FB_USED", first_gpu, {"5000", "9223372036854775794", "0"})})}) ==
        Gpus{1, 0});
}

TEST_CASE_METHOD(UsageFiles, "An answer that holds no use is refused with its cause", "[usage]") {
  const std::string good = range_answer({dcgm_series("DEV_GPU_UTIL", first_gpu, {"9", "9"})});
  CHECK(refuses(R"({"status":"error","errorType":"bad_data","error":"exceeded maximum resolution"})",
                "exceeded maximum"));
  CHECK(refuses(R"({"status":"success","data":{"resultType":"vector","result":[]}})", "instant query"));
  CHECK(refuses(range_answer({}), "matched no series"));
  CHECK(refuses(range_answer({R"({"metric":{"gpu":"0"},"values":[[1,"1"]]})"}), "no __name__"));
  CHECK(refuses(range_answer({dcgm_series("DEV_GPU_UTIL", R"("job":"dcgm")", {"9", "9"})}), "sum()"));
  CHECK(refuses(range_answer({dcgm_series("DEV_GPU_TEMP", first_gpu, {"9", "9"})}), "DCGM_FI_DEV_GPU_TEMP"));
  CHECK(refuses(range_answer({dcgm_series("DEV_POWER_USAGE", first_gpu, {"9", "9"})}), "whether a GPU is in use"));
  CHECK(refuses(range_answer({dcgm_series("DEV_GPU_UTIL", first_gpu, {"0", "0"})}), "ever in use"));
  CHECK(refuses(range_answer({dcgm_series("DEV_GPU_UTIL", first_gpu, {"9"})}), "one moment"));
  CHECK(refuses(range_answer({dcgm_series("DEV_GPU_UTIL", first_gpu, {"9", "busy"})}), "point 2 of series 1"));
  CHECK(refuses(good.substr(0, good.size() - 9), "cut short"));
  CHECK(refuses(good + good, "a file of its own"));
  CHECK(refuses("# TYPE DCGM_FI_DEV_GPU_UTIL gauge\n", "query_range"));
  CHECK(refuses("2026/03/14 10:00:00.100, 0, 100 %\n", "noheader"));
}

TEST_CASE_METHOD(UsageFiles, "Measured use has limits", "[usage]") {
  const std::string good = range_answer({dcgm_series("DEV_GPU_UTIL", first_gpu, {"9", "9", "9"})});
  std::map<std::string, int> skipped;
  GpuReadings readings(2);
  CHECK(
      contains(refusal_of([&] { read_prometheus_range({write("few", good)}, readings, skipped); }), "over 2 readings"));
  const std::string huge = write("huge", good + std::string(1 << 20, ' '));
  std::filesystem::resize_file(huge, most_prometheus_bytes + 1);
  CHECK(contains(refusal_of([&] { read_prometheus_range({huge}, readings, skipped); }), "1 GiB"));
  CHECK(contains(refusal_of([] { read_usage(std::vector<FilePath>(most_usage_files + 1)); }), "4,096"));
  CHECK(refuses(range_answer({dcgm_series("DEV_GPU_UTIL", first_gpu, {"9", "9"}),
                              dcgm_series("DEV_GPU_UTIL", second_gpu, {"9", "9"}, 11 * 8760)}),
                "10 years"));
  FocusBill bill({}, 2);
  CHECK(contains(refusal_of([&] { bill.read({FLOPCAST_SOURCE_DIR "/fuzz/inputs/focus_bill/bill.csv"}, skipped); }),
                 "over 2 rows"));
}

TEST_CASE_METHOD(UsageFiles, "nvidia-smi's log is read with and without units, a host a file", "[usage]") {
  const std::string header = "timestamp, index, utilization.gpu [%], memory.used [MiB], power.draw [W]\n";
  const std::string first = header + "2026/03/04 10:00:00.000, 0, 100 %, 60000 MiB, 650.00 W\n" + header +
                            "2026/03/04 10:01:00.000, 0, [N/A], 2000 MiB, 150.00 W\n"
                            "Unable to determine the device handle\n"
                            "2026/03/04 10:02:00.000, 0, 0 %, 4 MiB, [N/A]\n";
  const std::string second = header +
                             "2026/03/04 10:00:00.000, 0, 0, 4, 70.00\n"
                             "2026/03/04 10:01:00.000, 0, 5, 4, 100.00\n"
                             "2026/03/04 10:02:00.000, 0, 0, 4, 80.00\n";
  const UsageCurve curve = usage_of({first, second}).curve;
  CHECK(curve.start == "2026-03-04 10:00:00");
  CHECK(curve.models.at(0).in_use == Gpus{1, 2, 0});
  CHECK(*curve.models[0].busy_power / units::watt == Approx(300));
  CHECK(*curve.models[0].idle_power / units::watt == Approx(75));
  CHECK(refuses(first + "timestamp, index, power.draw [W]\n", "other columns"));
  CHECK(refuses(first + second, "several hosts"));
  CHECK(refuses(header + "2026/03/04 10:00:00.000, 0, 0 %, 4 GiB, 70 W\n", "in MiB"));
  CHECK(refuses("timestamp, utilization.gpu [%], memory.used [MiB]\n", "cannot be told apart"));
}

TEST_CASE_METHOD(UsageFiles, "Half a line of nvidia-smi's log is no reading", "[usage]") {
  const std::string cut = GENERATE("GPU-1", "GPU-12, 9 %, 600 Mi");
  const MeasuredUsage usage =
      usage_of({"timestamp, uuid, utilization.gpu [%], memory.used [MiB], power.draw [W]\n"
                "2026/03/04 10:00:00.000, GPU-12, 9 %, 600 MiB, 90 W\n"
                "2026/03/04 10:01:00.000, GPU-12, 9 %, 600 MiB, 90 W\n"
                "2026/03/04 10:02:00.000, " +
                cut});
  CHECK(usage.curve.models.at(0).in_use == Gpus{1, 1});
  CHECK(usage.skipped.size() == 1);
}

TEST_CASE_METHOD(UsageFiles, "A FOCUS bill gives GPU-hours and their effective cost", "[usage]") {
  const std::string bill = read_text(FLOPCAST_SOURCE_DIR "/fuzz/inputs/focus_bill/bill.csv");
  const MeasuredUsage usage = GENERATE(false, true) ? usage_of({bill, bill}) : usage_of({bill});
  CHECK(usage.curve.covered() == 4 * units::day);  // the last has only storage
  REQUIRE(usage.curve.models.size() == 1);         // an NVIDIA H100 is what a p5.48xlarge has
  Gpus at_noon(4);
  for (int day = 0; day < 4; ++day) at_noon[day] = usage.curve.models[0].in_use.at(24 * day + 12);
  CHECK_THAT(at_noon, Catch::Approx(Gpus{(48 - 6) * 8 / 24.0, 18 * 8 / 24.0, 12.5 * 8 / 24, 0}));
  std::map<Pricing, double> costs;
  for (const BilledUse& use : usage.billed) costs[use.pricing] += use.effective_cost;
  CHECK(costs[Pricing::standard] == Approx(2641.92 - 330.24));
  CHECK(costs[Pricing::committed] == 576);
  CHECK(costs[Pricing::dynamic] == 250);
  CHECK(costs[Pricing::unused] == 192);
}

// Of one day, each row being its hours, cost, description, resource and the rest.
std::string bill_of_a_day(const std::vector<std::string>& rows) {
  std::string bill =
      "ChargePeriodStart,ChargePeriodEnd,ConsumedUnit,ConsumedQuantity,EffectiveCost,ChargeDescription,"
      "ResourceId,InstanceType,x_SkuDetails\n";
  for (const std::string& row : rows) bill += fmt::format("2026-03-14T00:00:00Z,2026-03-15T00:00:00Z,Hours,{}\n", row);
  return bill;
}

TEST_CASE_METHOD(UsageFiles, "Only the hours that AWS's instances ran are use, and only paid ones give a price",
                 "[usage]") {
  const std::string type = GENERATE("", "p5.48xlarge");
  const MeasuredUsage usage =
      usage_of({bill_of_a_day({"24,960,$40.00 per On Demand Linux p5.48xlarge Instance Hour,i-1," + type,
                               "24,0,$0.00 per Reservation Linux p5.48xlarge Instance Hour,cr-1," + type,
                               "24,0,$0.00 for 80000 Mbps per p5.48xlarge instance-hour (or partial hour),i-1," + type,
                               "24,48,$2.00 per hour for EMR p5.48xlarge,j-1," + type,
                               "12,480,$40.00 per Unused Reservation Linux p5.48xlarge Instance Hour,cr-1," + type,
                               "6,0,$0.00 per Capacity Block Linux p5.48xlarge Instance Hour,i-2," + type})});
  CHECK(usage.curve.models.at(0).mean_in_use() == Approx(8 * (24 + 6) / 24.0));
  std::map<Pricing, BilledUse> billed;
  for (const BilledUse& use : usage.billed) billed[use.pricing] = use;
  CHECK(billed[Pricing::standard].effective_cost / (billed[Pricing::standard].gpu_time / units::hour) ==
        Approx(40 / 8.0));
  CHECK(billed[Pricing::unused].effective_cost == 480);
}

TEST_CASE_METHOD(UsageFiles, "An instance type may take several words of a description", "[usage]") {
  const UsageCurve curve =
      usage_of({bill_of_a_day({"24,1,Virtual Machines NDasr A100 v4 Series - ND96asr A100 v4 - US East",
                               "48,1,Virtual Machines NDamsr A100 v4 Series - ND96amsr A100 v4 Spot - US East",
                               "72,1,Virtual Machines NDsr H100 v5 Series - ND96isrH100v5 - US East"})})
          .curve;
  std::map<std::string, double> in_use;
  for (const ModelUsage& model : curve.models) in_use[model.name] = model.mean_in_use();
  CHECK(in_use == std::map<std::string, double>{{"A100 40GB", 8}, {"A100 80GB", 16}, {"H100", 24}});
}

TEST_CASE_METHOD(UsageFiles, "A charge that two exports have counts once, and two parts of one export add up",
                 "[usage]") {
  const auto machine = [](int hours, const char* name) {
    return bill_of_a_day({fmt::format("{},{},,scale-set,ND96isr_H100_v5,{}", hours, 40 * hours, name)});
  };
  CHECK(in_use({machine(10, "a"), machine(24, "a")}) == Gpus(24, 8));
  CHECK(in_use({machine(24, "a"), machine(10, "a")}) == Gpus(24, 8));
  CHECK(in_use({machine(24, "a"), machine(24, "b")}) == Gpus(24, 16));
}

TEST_CASE_METHOD(UsageFiles, "A bill's instance types come from the price list too", "[usage]") {
  const std::string bill =
      "ChargePeriodStart,ChargePeriodEnd,ChargeClass,ConsumedQuantity,ConsumedUnit,EffectiveCost,SkuId\n"
      "2026-03-14 00:00,2026-03-14 01:00,,7200,Seconds,20,big-4\n"
      "2026-01-14 00:00,2026-01-14 01:00,Correction,5,Hours,50,big-4\n";
  CHECK(refuses(bill, "finance.price_list"));
  const UsageCurve curve =
      usage_of({bill}, {write("vms.csv", "InstanceType,AcceleratorName,AcceleratorCount,Price\nbig-4,L40S,4,10\n")})
          .curve;
  CHECK(curve.models.at(0).name == "L40S");
  CHECK(curve.models[0].in_use == Gpus{8});
}

}  // namespace
}  // namespace flopcast::core
