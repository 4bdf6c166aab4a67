#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/commands/outcome.hpp"
#include "engine/search/sweep/sweep.hpp"
#include "engine/study/fabric/collective_study.hpp"
#include "engine/study/options.hpp"

// What the command line, the window and the API can ask for.
namespace flopcast::core {

using SharedLibrary = std::shared_ptr<const Library>;
// For what a person should hear while the work goes on.
using Notify = std::function<void(std::string_view message)>;

// Throws an InputError with all of the document's problems.
SharedScenario checked_scenario(const Document& document, const Library& library);

struct SimulateRequest {
  SharedScenario scenario;
  Options options;
};

// Each document at each combination of the variations.
struct CompareRequest {
  SharedLibrary library;
  std::vector<Document> documents;
  std::vector<Variation> variations;
  Depth depth = Depth::figures;  // a workbook needs a report's
};

struct SweepRequest {
  SharedLibrary library;
  Document document;
  std::vector<Variation> variations;
  Shard shard;
  std::vector<std::string> columns;  // further figures, by their keys in simulate's JSON
  int most_rows = most_swept;

  // Rows are kept in this file as they finish, and the same request resumes from it. It is removed once `save` has
  // returned.
  std::string journal;
  std::function<void(const Outcome& complete)> save;

  // Before any row is simulated, and then for each new one in order.
  std::function<void(const std::vector<std::string>& keys)> on_keys;
  std::function<void(const Value& row)> on_row;
  Notify notify;
};

struct PlanRequest {
  SharedScenario scenario;
};

struct AdviseRequest {
  SharedScenario scenario;
};

struct CheckRequest {
  SharedScenario scenario;
  std::optional<std::string> log;  // any that read_test_log knows; without one, it lists the tests to run
};

struct CollectiveTableRequest {
  SharedScenario scenario;
  CollectiveRequest collective;  // with no sizes, those that nccl-tests runs
};

struct FabricRequest {
  SharedScenario scenario;
  std::vector<FabricFile> files;
};

struct DeployRequest {
  SharedScenario scenario;
  std::optional<std::string> pool;  // by default the first that is bought
};

// Tables of runs, and logs. With no paths, the measurements that ship with the program.
struct MeasuredFiles {
  std::vector<std::string> paths;
  Document base;                   // gives whatever a table's columns leave out
  bool describes_cluster = false;  // as logs need it to
  Notify notify;
  bool only_serving = false;  // of the shipped ones
};

struct ValidateRequest {
  SharedLibrary library;
  MeasuredFiles measured;
  bool hold_out = true;  // each shipped source in turn
};

// The catalog's fitted constants.
struct ConstantsRequest {
  SharedLibrary library;
};

struct CalibrateRequest {
  SharedLibrary library;
  MeasuredFiles measured;
  bool wants_catalog = false;
  std::optional<std::string> date;  // of the measurements, to record in that catalog
};

struct CatalogRequest {
  SharedLibrary library;
  std::vector<std::string> files;  // of the user's own parts
  std::vector<std::string> words;  // a kind of part, a part's id, both or neither
};

using Request = std::variant<SimulateRequest, CompareRequest, SweepRequest, PlanRequest, AdviseRequest, CheckRequest,
                             CollectiveTableRequest, FabricRequest, DeployRequest, ValidateRequest, ConstantsRequest,
                             CalibrateRequest, CatalogRequest>;

// The comparison, or a sweep of at most `most_rows` where one document has too many variations to set side by side.
Request comparison_or_sweep(CompareRequest request, int most_rows);

// The files that the values name.
std::vector<std::string> files_varied(const std::vector<Variation>& variations);

// Throws InputError, with each problem's place in its file. If cancelled, a plan or a sweep under way gives what it
// has so far, and anything else throws Cancelled.
Outcome run(const Request& request, Context& context);

}  // namespace flopcast::core
