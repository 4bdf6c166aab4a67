#include "models/scenario/scenario.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <utility>

#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/base/version.hpp"
#include "models/schema/declare.hpp"

namespace flopcast::core {
namespace {

const Record* record_of_kind(const Record& within, std::string_view kind) {
  for (const Field& field : within.fields) {
    if (field.record == nullptr) continue;
    if (field.catalog_kind == kind) return field.record;
    if (const Record* below = record_of_kind(*field.record, kind)) return below;
  }
  return nullptr;
}

// A new part that could not stand alone was meant to change a known one.
void check_new_part(const Catalog& before, const Catalog& after, const std::string& kind, const Member& part) {
  const Record* record = record_of_kind(Scenario::record(), kind);
  if (record == nullptr || before.spelled(kind, part.key)) return;
  const Value fields = *after.find(kind, part.key);
  const std::vector<std::string> known = before.ids(kind);
  const auto lacking = [&](const Field& field) { return field.rules.required && fields.find(field.key) == nullptr; };
  if (nearest(part.key, known) == nullptr || fields.find("hf_config") != nullptr ||
      std::ranges::none_of(record->fields, lacking))
    return;
  throw InputError(kind + "." + part.key,
                   "is not in the catalog, and is not a whole part. " + suggestion(part.key, known), part.value.origin);
}

void add_own_parts(const Value& file, Catalog& catalog) {
  const Catalog before = catalog;
  const std::vector<std::string> kinds = before.kinds();
  catalog.add(file);
  for (const std::string& kind : catalog.kinds()) {
    const Value* parts = file.find(kind);
    if (parts == nullptr) continue;
    // Nothing would look up parts of a new kind, so one is a slip.
    if (std::ranges::count(kinds, kind) == 0)
      throw InputError(kind, "no such kind of part. " + suggestion(kind, kinds), parts->origin);
    for (const Member& part : parts->members()) check_new_part(before, catalog, kind, part);
  }
}

Library with_own_parts(Library library, const Value& document) {
  const Value* files = document.find("catalog");
  if (files == nullptr || files->is(Value::Type::null)) return library;
  for (const Value& file : files->is(Value::Type::list) ? files->items() : std::vector{*files}) {
    add_own_parts(library.read_json(Reading::path(file)), library.catalog);
  }
  return library;
}

// Sections whose defaults depend on the others work them out here.
template <class Section>
void fit_section(Section& section, const Scenario& scenario, Reading& reading) {
  if constexpr (requires { section.fit_to(scenario, reading); }) section.fit_to(scenario, reading);
}

}  // namespace

const Record& Cluster::record() {
  static const Record record =
      Declare<Cluster>()
          .field("gpu", &Cluster::gpu, "The GPU, such as \"h100-sxm\".", {.required = true, .primary = true})
          .field("gpus", &Cluster::gpus, "How many GPUs.",
                 {.min = 1, .max = most_gpus, .required = true, .primary = true})
          .field("gpus_per_node", &Cluster::gpus_per_node, "The server's by default.", {.min = 1, .max = 72})
          .field("scale_up_domain", &Cluster::scale_up_domain,
                 "GPUs that share NVLink or its like; the server's by default.", {.min = 1, .max = 1024})
          .field("power_cap_w", &Cluster::power_cap, "A limit on each GPU, which trades speed for watts.",
                 {.min = 1, .max = 1e5})
          .field("fabric", &Cluster::fabric, "The compute network.", {.shorthand = "transport"})
          .field("faults", &Cluster::faults, "Parts that are slow, lossy or dead.")
          .field("storage", &Cluster::storage, "Where data and checkpoints live.", {.shorthand = "kind"})
          .field("facility", &Cluster::facility, "Racks, cooling and the site's feed.", {.shorthand = "cooling"});
  return record;
}

const Record& Scenario::record() {
  static const Record record =
      Declare<Scenario>()
          .field("version", &Scenario::version, "The format's version.", {.min = 1, .max = scenario_format_version})
          .field("name", &Scenario::name, "The title of reports.")
          .field("extends", &Scenario::extends, "A scenario file that this one changes.")
          .field("catalog", &Scenario::catalog_files, "Files of your own parts, or of constants from calibrate.")
          .field("seed", &Scenario::seed, "Seeds every random draw.", {.max = 9e15})
          .field("cluster", &Scenario::cluster, "The hardware.", {.required = true})
          .field("model", &Scenario::model, "The model to train: a catalog id, a Hugging Face config or a shape.",
                 {.primary = true})
          .field("training", &Scenario::training, "How it is trained.")
          .field("reliability", &Scenario::reliability, "Failures and checkpoints.")
          .field("demand", &Scenario::demand, "The work that the cluster does over its life.",
                 {.shorthand = "utilization"})
          .field("finance", &Scenario::finance, "Prices and accounting.")
          .field("plan", &Scenario::plan, "Limits for the planner.");
  return record;
}

std::string Scenario::description() const {
  return fmt::format("{}{} {}", model ? model->name + " on " : "", with_commas(cluster.gpus), cluster.gpu.name);
}

void Scenario::finish(Reading& reading) {
  if (name.empty()) name = description();
  training.fit_to(cluster, model ? &*model : nullptr, reading);
  fit_section(cluster.storage, *this, reading);
  fit_section(cluster.facility, *this, reading);
  fit_section(reliability, *this, reading);
  fit_section(demand, *this, reading);
  fit_section(finance, *this, reading);
}

void check_version(const Value& document) {
  const Value* version = document.find("version");
  if (version != nullptr && version->is(Value::Type::number) && version->number() > scenario_format_version) {
    throw InputError("version",
                     fmt::format("{} is a newer format than this program reads ({}). Upgrade Flopcast.",
                                 version->brief(), scenario_format_version),
                     version->origin);
  }
}

Scenario resolve(const Document& document, const Library& library) {
  try {
    const Value merged = document.merged();
    check_version(merged);
    auto own_library = std::make_shared<const Library>(with_own_parts(library, merged));
    auto scenario = read_as<Scenario>(merged, *own_library);
    scenario.document = document;
    scenario.library = std::move(own_library);
    return scenario;
  } catch (const InputError& error) {
    throw document.located(error);
  }
}

}  // namespace flopcast::core
