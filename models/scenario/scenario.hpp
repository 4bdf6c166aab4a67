#pragma once
#include <cstdint>
#include <optional>

#include "models/finance/finance.hpp"
#include "models/demand/demand.hpp"
#include "models/scenario/plan_limits.hpp"
#include "models/schema/document.hpp"
#include "models/schema/library.hpp"
#include "models/site/facility.hpp"
#include "models/site/reliability.hpp"
#include "models/site/storage.hpp"
#include "models/training/training.hpp"

namespace flopcast::core {

struct Cluster : Machine {
  Storage storage;
  Facility facility;

  static const Record& record();
};

// A document with every id looked up, every default filled and every field checked.
struct Scenario {
  int version = 1;
  std::string name;
  FilePath extends;
  std::vector<FilePath> catalog_files;
  std::uint64_t seed = 1;
  Cluster cluster;
  std::optional<Transformer> model;
  Training training;
  Reliability reliability;
  Demand demand;
  Finance finance;
  PlanLimits plan;

  Document document;
  std::shared_ptr<const Library> library;  // with the scenario's own catalog files added

  std::string description() const;  // "Llama 3 70B on 512 H100"

  static const Record& record();
  void finish(Reading& reading);
};

// Throws an InputError if the file's format is newer than this program.
void check_version(const Value& document);

// Throws an InputError with all of the document's problems.
Scenario resolve(const Document& document, const Library& library);

}  // namespace flopcast::core
