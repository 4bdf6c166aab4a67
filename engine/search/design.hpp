#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/study/report.hpp"

// What compare, sweep, plan and advise share: edits to a document, and the simulated result.
namespace flopcast::core {

// Dotted keys and their values. Null removes a key.
using Settings = std::vector<Member>;

Document edited(Document document, const Settings& settings);
// With what it inherits made its own, so that any key can be removed.
Document self_contained(const Document& document);
// The value at a dotted key, unless it is absent, null or "auto". It follows shorthands: "fabric": "roce" gives
// cluster.fabric.transport.
std::optional<Value> given(const Document& document, std::string_view key);
// Pins the document's jobs and services to the GPU and cap of `reference`, unless it says what they were measured on.
// Likewise to its fabric. Elsewhere they are then the same work, and not the same hours. A quote or a rent that the two
// share is the reference's: a quote is scaled to another size, and both are dropped for another GPU type.
Document comparable_with(const Document& reference, Document document);
// Text without its quotes, and anything else as JSON.
std::string plain_text(const Value& value);

struct Design : Resolved {
  Report report;
  std::optional<Performance> reference;  // of the reference job, where a design with no model is to be ranked

  // The first reason why it cannot work; empty if it can.
  std::string problem() const;
  bool finishes() const { return report.finishes(); }
  // With all but a twentieth of its simulated work.
  bool keeps_up() const { return report.fleet.shortfall <= 0.05; }
  // That 95% of the jobs stay within, where jobs are simulated.
  std::optional<Seconds> wait() const { return report.fleet.p95_wait; }
  // It has a service, which keeps up with its load and meets any targets.
  bool meets_targets() const { return report.serves() && report.serving->outcome.meets_targets; }
  // Output tokens of all the replicas that the cluster holds, as full as the targets allow. It must serve.
  Frequency serving_capacity() const;
  // Of all its GPUs, at the reference job.
  Frequency reference_rate() const;
  // Owning, for the GPU-hours of the nodes that the run uses.
  std::optional<Usd> cost_per_token() const;
};
using SharedDesign = std::shared_ptr<const Design>;

// A service with a load, targets and no number of replicas, alone on the cluster, can be given just the nodes it needs.
bool service_decides_size(const Scenario& scenario);
// With cluster.gpus left to the service, and without what belongs to one size.
Document with_size_open(const Resolved& resolved);

// These throw InputError and Cancelled.
SharedDesign simulate_design(Resolved resolved, const Options& options, Context& context);
SharedDesign simulate_design(const Document& document, const Library& library, const Options& options,
                             Context& context);
// The same with its `reference`.
SharedDesign with_reference(const SharedDesign& design, Context& context);

// All of an error's problems on one line, without their places.
std::string reason_for(const InputError& error);

}  // namespace flopcast::core
