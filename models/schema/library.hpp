#pragma once
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "models/schema/catalog.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

struct JobTrace;
struct MeasuredUsage;
struct RequestTrace;
struct Quote;
struct PriceList;
struct PublishedSweeps;

// What a scenario can refer to. The io layer supplies the readers, which throw InputError, so that models do no I/O.
struct Library {
  template <class T>
  using Reader = std::function<std::shared_ptr<const T>(const FilePath&, const Value& options)>;

  Catalog catalog;
  std::function<Value(const FilePath&)> read_json;
  std::function<Value(const FilePath&)> read_model_config;  // as the fields of a model
  Reader<JobTrace> read_job_trace;
  Reader<RequestTrace> read_request_trace;
  Reader<Quote> read_quote;
  Reader<PriceList> read_price_list;
  // The price list, if there is one, tells the GPUs of a bill's instance types.
  std::function<std::shared_ptr<const MeasuredUsage>(const std::vector<FilePath>&, const FilePath& price_list)>
      read_usage;
  std::function<std::shared_ptr<const PublishedSweeps>()> read_published_sweeps;
};

}  // namespace flopcast::core
