#include "engine/io/readers/price_readers.hpp"

#include <algorithm>

#include "engine/study/report.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using units::usd;

// Four nodes of $260,000 with their NICs.
const Bill& bill() {
  static const Bill lines = {
      {BillCategory::gpu, "H100", 32, 25'000 * usd},    {BillCategory::host, "Host", 4, 48'000 * usd},
      {BillCategory::nic, "NIC", 32, 1500 * usd},       {BillCategory::network_switch, "Switch", 2, 36'000 * usd},
      {BillCategory::optics, "Optics", 32, 1000 * usd}, {BillCategory::storage, "Storage", 1, 50'000 * usd}};
  return lines;
}
constexpr std::string_view price_header = "item,quantity,unit price\n";
constexpr std::string_view rest = "Leaf switch,2,35000\nDAC cables,32,900\nStorage server,1,55000\n";
constexpr double rest_usd = 2 * 35'000 + 32 * 900 + 55'000;

Quote quote_of(std::string_view text) { return read_quote(ScratchFolder().write("quote.csv", text)); }

struct Reviewed {
  double cost_usd = 0;
  std::vector<std::string> codes;
};

Reviewed review(std::string_view text) {
  const Purchase purchase = purchase_from_quote(bill(), quote_of(text), false);
  Reviewed result;
  for (const PurchaseLine& line : purchase.lines) result.cost_usd += line.quantity * line.unit_price / usd;
  for (const Finding& finding : purchase.findings) result.codes.push_back(finding.code);
  return result;
}

Reviewed review_with_rest(std::string_view lines) {
  return review(std::string(price_header).append(lines).append(rest));
}

using Codes = std::vector<std::string>;

constexpr std::string_view price_list =
    "InstanceType,AcceleratorName,AcceleratorCount,Price,SpotPrice,Region,GpuInfo\n"
    "cpu.large,,,0.1,,north,\n"
    "one,H100,1,2.5,0.5,north,\"{'Gpus': [{'Name': 'H100', 'Count': 1}]}\"\n"
    "eight,H100,8.0,32,8,north,\n"
    "eight,H100,8.0,32,24,north,\n"
    "eight,H100,8.0,40,12,south,\n"
    "old,A100,8,16,,north,\n"
    "newer,A100-80GB,8,,6,north,\n";

}  // namespace

TEST_CASE("a quote's words say what each line is", "[finance]") {
  CHECK(category_described("HGX H100 8-GPU server with 8x ConnectX-7 and 3 years' support") == CostCategory::server);
  CHECK(category_described("Compute nodes (8 GPUs, 30 TB storage)") == CostCategory::server);
  CHECK(category_described("NVIDIA H100 SXM") == CostCategory::gpu);
  CHECK(category_described("Cables for switches") == CostCategory::optics);
  CHECK(category_described("Storage switch") == CostCategory::storage_network);
  CHECK(category_described("Head node") == CostCategory::management);
  CHECK(category_described("Server installation") == CostCategory::installation);
  CHECK(category_described("DGX system - 3 years of support") == CostCategory::server);
  CHECK_FALSE(category_described("Server racks"));
  CHECK_FALSE(category_described("Blanking panels"));
}

TEST_CASE("a bundle counts nothing twice, and a sound quote has no findings", "[finance]") {
  for (const char* servers :
       {"GPU server,4,270000\n", "SYS-0000-X,4,270000\n", "8 x H100,4,270000\n",
        "GPU server,4,258000\nConnectX-7 adapter,32,1500\n", "GPU server,4,270000\nH100 GPU,32,included\n",
        "H100 GPU,32,26000\nChassis,4,50000\nNIC,32,1500\n"}) {
    INFO(servers);
    const Reviewed reviewed = review_with_rest(servers);
    CHECK(reviewed.codes.empty());
    CHECK(reviewed.cost_usd == Approx(4 * 270'000 + rest_usd));
  }
  const Reviewed named =
      review("Item,Qty,Unit price,Category,Includes\nA,4,270000,host,gpu; nic\nB,1,150000,fabric,storage\n");
  CHECK(named.codes.empty());
  CHECK(named.cost_usd == 4 * 270'000 + 150'000);
}

TEST_CASE("a quote keeps its discounts and unmatched lines, and what it omits is priced apart", "[finance]") {
  const Reviewed reviewed =
      review(std::string(price_header) + "GPU server,4,270000\nBlanking panels,10,20\nGoodwill,,-30000\n");
  CHECK(reviewed.cost_usd == 4 * 270'000 + 200 - 30'000 + (72'000 + 32'000 + 50'000));
  CHECK(reviewed.codes == Codes{"quote_unmatched", "quote_missing"});
}

TEST_CASE("a quote's wrong counts, prices and totals are reported", "[finance]") {
  CHECK(review_with_rest("GPU node,4,31000\n").codes == Codes{"quote_price_per_gpu"});
  CHECK(review_with_rest("GPU node,4,900000\n").codes == Codes{"quote_price"});
  CHECK(review_with_rest("GPU node,5,270000\n").codes == Codes{"quote_miscounted"});
  CHECK(review_with_rest("GPU node,4,270000\nTotal,,999\n").codes == Codes{"quote_total"});
  const Reviewed one_short = review_with_rest("GPU node,3,270000\n");
  CHECK(one_short.codes == Codes{"quote_miscounted", "quote_missing"});
  CHECK(one_short.cost_usd == Approx(3 * 270'000 + 260'000 + rest_usd));
  const Reviewed twice = review("item,quantity,unit price,includes\nServer,4,270000,gpu nic\nH100,32,25000,\n");
  CHECK(twice.codes.at(0) == "quote_overlap");
}

TEST_CASE("a quote is read as a vendor writes it", "[finance]") {
  const Quote quote = quote_of(
      "Quotation 17\n\nDescription;Qty;Unit Price (USD);Amount\nCompute;;;\nGPU server;4;\"270.000,00 "
      "€\";1.026.000,00\n"
      "Subtotal;;;1.026.000,00\nFreight;;;4.000,50\nGrand total:;;;1.030.000,50\n");
  CHECK(quote.lines.size() == 2);
  CHECK(quote.total() / usd == 1'030'000.5);
  CHECK(quote.stated_total == quote.total());
  REQUIRE(quote.findings.size() == 1);
  CHECK(quote.findings[0].code == "quote_amount");
  CHECK(quote.marked_currency == CurrencyCode::eur);
}

TEST_CASE("a quantity left out follows from the amount and the unit price", "[finance]") {
  const Quote quote = quote_of("Item,Quantity,Unit price,Total\nServer,,250000,2000000\nSwitch,,300,1000\n");
  REQUIRE(quote.lines.size() == 2);
  CHECK(quote.lines[0].quantity == 8);
  CHECK(quote.lines[1].cost() / units::usd == Approx(1000));
}

TEST_CASE("a quote that could be misread is refused, with every problem", "[finance]") {
  const std::string message = refusal_of([] {
    quote_of(std::string(price_header) + "Server,four,1000\nSwitch,2,\nDiscount,1,-5%\nRebate,1,500\nNIC,n/a,9\n");
  });
  for (const char* part : {"quote.csv:2", "\"four\"", "is no price", "is a share", "negative price", "is no quantity"})
    CHECK(contains(message, part));
  CHECK(contains(refusal_of([] { quote_of(price_header); }), "add up to 0"));
  CHECK(contains(refusal_of([] { quote_of("item,quantity\nServer,4\n"); }), "unit price"));
}

TEST_CASE("a published cluster's capex is reproduced from its quote", "[finance]") {
  const auto [nodes, capex] = GENERATE(std::pair(128, 50'429'440), std::pair(256, 100'858'880));
  const ScratchFolder folder;
  const auto line = [scale = nodes / 128](const char* item, int quantity, const char* price) {
    return item + ("," + std::to_string(scale * quantity) + ",") + price + "\n";
  };
  const std::string path =
      folder.write("quote.csv", std::string(price_header) + line("Node", 128, "310000") + line("Switch", 48, "36000") +
                                    line("Link", 2048, "1280") + line("Facility and operations", 128, "50000"));
  Context context;
  const Resolved resolved = resolved_of(R"({"cluster": {"gpu": "h100-sxm"}, "finance": {"quote_is_complete": true}})",
                                        {"cluster.gpus=" + std::to_string(8 * nodes), "finance.quote=" + path});
  CHECK(simulate(resolved, {Depth::figures}, context).cost.capex / usd == Approx(capex).margin(0.01));
}

TEST_CASE("a SkyPilot list gives each GPU's price in whole nodes", "[finance]") {
  const ScratchFolder folder;
  const std::string setting = "finance.price_list=" + folder.write("vms.csv", price_list);
  const auto finance = [&](const std::string& other) {
    return scenario_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}})", {setting, other}).finance;
  };
  const auto hourly = [](std::optional<UsdRate> price) { return Approx(price.value() * units::hour / usd); };
  CHECK(hourly(finance("seed=1").on_demand_price) == 4);
  CHECK(hourly(finance("seed=1").spot_price) == 1.5);
  CHECK(hourly(finance("finance.region=South").on_demand_price) == 5);
  CHECK(hourly(finance("finance.on_demand_usd_per_gpu_hour=7").on_demand_price) == 7);
  CHECK(hourly(finance("cluster.gpu=a100-sxm-40gb").on_demand_price) == 2);
  CHECK(hourly(finance("cluster.gpu=a100-sxm-80gb").spot_price) == 0.75);
  CHECK_FALSE(finance("cluster.gpu=b200").price_list_has_gpu);
  CHECK(contains(refusal_of([&] { finance("finance.region=sout"); }), "\"south\""));
}

TEST_CASE("a listed price includes its host", "[finance]") {
  const ScratchFolder folder;
  const auto resolved = [&](const std::string& rows, const std::string& gpu) {
    const std::string list =
        "InstanceType,vCPUs,AcceleratorName,AcceleratorCount,Region,AvailabilityZone,Price,SpotPrice\n" + rows;
    return resolved_of(R"({"cluster": {"gpus": 64}})",
                       {"cluster.gpu=" + gpu, "finance.price_list=" + folder.write(std::to_string(rows.size()), list)});
  };
  const auto hourly = [](std::optional<UsdRate> price) { return Approx(price.value() * units::hour / usd); };
  const std::string a100 = ",,A100,8,us-central1,us-central1-a,23.47126,11.4728\n";
  const Finance google = resolved(
                             "a2-highgpu-4g,48,,,us-central1,us-central1-a,3,1\n"
                             "a2-highgpu-8g,96,,,europe-west4,europe-west4-a,1,1\n" +
                                 a100 + "a2-highgpu-8g,96,,,us-central1,us-central1-a,5.91582,2.958\n",
                             "a100-sxm-40gb")
                             .scenario.finance;
  CHECK(hourly(google.on_demand_price) == (23.47126 + 5.91582) / 8);
  CHECK(hourly(google.spot_price) == (11.4728 + 2.958) / 8);
  const std::string mega =
      ",,H100-MEGA,8,us,us-a,80,\na3-megagpu-8g,208,,,us,us-b,8,\na3-highgpu-8g,208,,,us,us-a,1,\n";
  CHECK(hourly(resolved(mega, "h100-sxm").scenario.finance.on_demand_price) == 11);

  Context context;
  const Findings findings = simulate(resolved(a100, "a100-sxm-40gb"), {Depth::figures}, context).findings();
  const auto lacking = std::ranges::find(findings, "price_list_lacks_gpu", &Finding::code);
  REQUIRE(lacking != findings.end());
  CHECK(contains(lacking->message, "a2-highgpu-8g"));
}

TEST_CASE("a listed price belongs to the exact part", "[finance]") {
  const std::string runpod =
      "8x_A100-80GB_SECURE,A100-80GB,8,11.12,\n8x_A100-80GB-SXM_SECURE,A100-80GB-SXM,8,16,\n"
      "8x_H100_SECURE,H100,8,16,\n8x_H100-SXM_SECURE,H100-SXM,8,24,\n8x_H100-NVL_SECURE,H100-NVL,8,20,\n";
  const auto [rows, gpu, dollars] = GENERATE_COPY(table<std::string, std::string, double>({
      {runpod, "h100-sxm", 3},
      {runpod, "a100-sxm-80gb", 2},
      {runpod, "a100-sxm-40gb", 0},
      {runpod, R"({"base": "h100-sxm", "name": "H100 PCIe"})", 2},
      {runpod, R"({"base": "h100-sxm", "name": "H100 NVL"})", 2.5},
      {"8x_H100_SECURE,H100,8,16,\n", "h100-sxm", 0},
      {"a,H100,8,16,\nb,H100-SXM,4,12,\n", "h100-sxm", 3},
      {"a,H100-PCIe,8,16,\nb,H100,4,12,\n", "h100-sxm", 3},
      {"gpu_1x_h100_pcie,H100,1,2,\ngpu_1x_h100_sxm5,H100,1,3,\n", "h100-sxm", 3},
      {"Standard_NC96ads_A100_v4,A100-80GB,4,12,\n", "a100-sxm-80gb", 0},
      {"a,A100-80GB,8,8,\"{'Gpus': [{'Name': 'A100 PCIe'}]}\"\nb,A100-SXM4-80GB,8,16,\n", "a100-sxm-80gb", 2},
      {"a,A100,8,16,\"{'Gpus': [{'MemoryInfo': {'SizeInMiB': 81920}}]}\"\nb,A100,8,8,\n", "a100-sxm-80gb", 2},
      {"a,GH200,1,1,\nb,NVIDIA H200 141GB,1,4,\n", "h200-sxm", 4},
      {"a,RTX4090,1,0.5,\n", "rtx-4090", 0.5},
  }));
  CAPTURE(rows, gpu);
  const ScratchFolder folder;
  const std::string list =
      folder.write("vms.csv", "InstanceType,AcceleratorName,AcceleratorCount,Price,GpuInfo\n" + rows);
  const Finance finance =
      scenario_of(R"({"cluster": {"gpus": 8}})", {"cluster.gpu=" + gpu, "finance.price_list=" + list}).finance;
  CHECK((finance.price_list_has_gpu ? *finance.on_demand_price * units::hour / usd : 0) == Approx(dollars));
}

TEST_CASE("a quote's totals are not charges, and none of its sections is lost", "[finance]") {
  const std::string lines = std::string(price_header) + "Server,2,100\nSwitch,1,50\n";
  CHECK(quote_of(lines + "Network subtotal,,50\nTotal excl. VAT,,250\nTotalCare plan,1,5\n").total() == 255 * usd);
  CHECK(contains(refusal_of([&] { quote_of(lines + "Total care plan,,70\n"); }), "looks like a total"));
  CHECK(contains(refusal_of([&] { quote_of(lines + "item,quantity,unit price,amount\nNIC,1,9,9\n"); }), "quote.csv:4"));
}

TEST_CASE("an accessory does not stand for the part that its words suggest", "[finance]") {
  const std::string servers = std::string(price_header) + "GPU server,4,270000\n";
  for (const auto& [line, usd] : {std::pair{"C19 power cables,24,0", 0},
                                  {"Patch cable,24,15", 360},
                                  {"NVMe storage drive,32,0", 0},
                                  {"KVM switch,1,500", 500}}) {
    INFO(line);
    CHECK(review(servers + line).cost_usd == review(servers).cost_usd + usd);
  }
}

TEST_CASE("a quote's price is the one that is paid, once", "[finance]") {
  for (const char* text :
       {"Description,Qty,Unit price,Discount %,Net unit price\nServer,2,400,25,300\n",
        "Description,Qty,Unit price,Discount\nServer,2,400,25%\n",
        "Description,Qty,List price,Discount (%)\nServer,2,400,25\n",
        "Description,Qty,List price,Discount,Unit price\nServer,2,400,25%,300\n",
        "Item,Description,Qty,Net price (USD)\n1,Server,2,300\n,Optional items,,\n2,Warranty,2,50\n"}) {
    INFO(text);
    const Quote quote = quote_of(text);
    CHECK(quote.total() == 600 * usd);
    CHECK(quote.lines.at(0).item == "Server");
  }
  CHECK(contains(refusal_of([] { quote_of("Item,Qty,Unit price,Discount\nServer,2,400,25\n"); }),
                 "a share or an amount"));
  CHECK(quote_of("Item,Qty,Unit price,After rebate\nServer,2,400,300\n").findings.at(0).code == "quote_columns");

  CHECK(review_with_rest("GPU server,4,270000\nDiscount (5%),1,-54000\n").codes.empty());
}

}  // namespace flopcast::core
