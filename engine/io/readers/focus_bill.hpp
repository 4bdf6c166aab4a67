#pragma once
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/io/readers/gpu_instances.hpp"
#include "engine/io/readers/gpu_models.hpp"
#include "engine/io/readers/usage_bins.hpp"
#include "engine/io/table/table_reader.hpp"

namespace flopcast::core {

inline constexpr int most_bill_charges = 10'000'000;

// A cloud bill in the columns of FOCUS, the FinOps Open Cost and Usage Specification, from any number of files. Each
// function throws InputError.
class FocusBill {
 public:
  explicit FocusBill(FilePath price_list, int most_charges = most_bill_charges)
      : price_list_(std::move(price_list)), most_charges_(most_charges) {}

  void read(const TableSource& source, std::map<std::string, int>& skipped);
  // Gives the use its curve and its prices.
  void finish(MeasuredUsage& usage);

 private:
  struct Charge {
    TimeSpan period;
    Seconds gpu_time;
    double cost = 0;
    std::size_t commitment = 0;  // a hash of its id; 0 for none
    std::size_t key = 0;         // a hash of what it is for, which is the same in every export
    int file = 0;
    std::optional<int> model;  // none for an unused commitment that does not tell
    Pricing pricing = Pricing::standard;
    CurrencyCode currency = CurrencyCode::usd;
    bool corrects = false;
  };
  struct SkuDetails {
    std::string instance_type, gpu_type;
    std::optional<double> gpus;
  };

  const SkuDetails& sku_details(TableReader& table);
  std::optional<InstanceGpus> gpus_of_row(TableReader& table);
  std::optional<Charge> charge_of_row(TableReader& table, TimeSpan period, std::map<std::string, int>& skipped);
  void drop_repeats(std::map<std::string, int>& skipped);

  FilePath price_list_;  // until it is read
  int most_charges_;
  GpuInstances instances_;
  std::unordered_map<std::string, SkuDetails> details_;  // by their JSON
  GpuModels models_;
  std::vector<Charge> charges_;
  std::vector<TimeSpan> periods_;  // that the files cover
  int files_ = 0;
};

}  // namespace flopcast::core
