#include "models/serving/serving.hpp"

#include <fmt/core.h>
#include <cmath>

#include "models/schema/declare.hpp"

namespace flopcast::core {
namespace {

// Of one drafted token, given that those before it were accepted. EAGLE-3 and MTP reach 2.5 to 2.9 with three drafts.
constexpr double usual_acceptance = 0.72;

void read_request_trace(Serving& serving, Reading& reading) {
  try {
    serving.trace = reading.library().read_request_trace(serving.trace_file, Value::object());
  } catch (const InputError& error) {
    throw error.at("trace");
  }
  double input = 0, output = 0, cached = 0;
  for (const TracedRequest& request : serving.trace->requests) {
    input += request.input_tokens;
    output += request.output_tokens;
    cached += request.cached_tokens;
  }
  const double count = count_of(serving.trace->requests);
  serving.input_tokens = static_cast<int>(std::lround(input / count));
  serving.output_tokens = static_cast<int>(std::lround(output / count));
  serving.traced_prefixes = !serving.prefix_hit_rate;
  if (serving.traced_prefixes) serving.prefix_hit_rate = cached / input;
}

}  // namespace

const Record& Speculation::record() {
  using S = Speculation;
  static const Record record =
      Declare<S>()
          .field("draft_tokens", &S::draft_tokens, "Tokens drafted for each step to verify.", {.min = 1, .max = 64})
          .field("acceptance_length", &S::acceptance_length,
                 "Mean tokens gained in a step, with the model's own. By default each draft is accepted 72% of the "
                 "time.",
                 {.min = 1, .max = 65})
          .field("draft_layers", &S::draft_layers,
                 "The draft model's size in layers of the served one: 1 for MTP or EAGLE, 0 for n-grams.", {.max = 64});
  return record;
}

void Speculation::finish(Reading& reading) {
  if (acceptance_length == 0)
    acceptance_length = (1 - std::pow(usual_acceptance, draft_tokens + 1)) / (1 - usual_acceptance);
  if (acceptance_length > draft_tokens + 1) {
    reading.refuse(
        "acceptance_length",
        fmt::format("{:g} is more than {} drafts and the model's own token. Lower it, or raise draft_tokens.",
                    acceptance_length, draft_tokens));
  }
}

const Record& Disaggregation::record() {
  using D = Disaggregation;
  static const Record record =
      Declare<D>()
          .field("prefill_replicas", &D::prefill_replicas,
                 "Replicas that only prefill. By default, as many as keep up with those that decode.",
                 {.min = 1, .max = most_gpus})
          .field("prefill_layout", &D::prefill_layout, "Their layout. Fields left out are those of the decoding ones.");
  return record;
}

const Record& Serving::record() {
  using S = Serving;
  constexpr FieldRules length{.min = 1, .max = most_request_tokens, .primary = true}, variation{.max = 10},
      target{.max = 1e9, .positive = true, .primary = true};
  static const Record record =
      Declare<S>()
          .field("engine", &S::engine, "The inference server.", {.primary = true, .fallback = "vllm"})
          .field(
              "weights", &S::weights,
              "Format of the layers' weights. An MoE in fp4 keeps most of its attention in bf16. A format that the GPU "
              "cannot multiply saves memory and no arithmetic.",
              {.primary = true})
          .field("kv_cache", &S::kv_cache, "Format of the KV cache.", {.primary = true})
          .field("input_tokens", &S::input_tokens, "Mean length of a prompt.", length)
          .field("output_tokens", &S::output_tokens, "Mean length of an answer.", length)
          .field("input_cv", &S::input_cv,
                 "Standard deviation of the prompts' lengths over their mean. They are lognormal; fixed by default.",
                 variation)
          .field("output_cv", &S::output_cv,
                 "The same for answers. Fixed by default, but for clients that send several requests: theirs vary by "
                 "0.004, "
                 "or by 0.06 if requests is given.",
                 variation)
          .field(
              "prefix_hit_rate", &S::prefix_hit_rate,
              "Share of each prompt that the prefix cache already holds. By default none, or what the trace repeats.",
              {.max = 1})
          .field(
              "trace", &S::trace_file,
              "A log of requests, in Azure's, BurstGPT's or Mooncake's layout. It gives the lengths, and the arrivals "
              "too unless concurrency is given.")
          .field("requests_per_s", &S::request_rate,
                 "Mean rate of arrivals at the week's peak, to all replicas. A trace is sped up to it.",
                 {.min = 1e-5, .max = 1e9, .primary = true})
          .field(
              "arrival_cv", &S::arrival_cv,
              "Standard deviation of the gaps between arrivals over their mean: 0 is evenly spaced, 1 is Poisson and "
              "more is bursty.",
              {.max = 20})
          .field("concurrency", &S::concurrency,
                 "Clients that each send a request when their last one ends. With no rate, clients or trace, all "
                 "requests are queued at once.",
                 {.min = 1, .max = 1e8, .primary = true})
          .field("requests", &S::requests,
                 "The test's length, with its ramp and its drain. By default, enough for a steady state.",
                 {.min = 1, .max = most_requests})
          .field("max_ttft_ms", &S::max_ttft, "Target for the time to a request's first token.", target)
          .field("max_tpot_ms", &S::max_tpot, "Target for a request's mean time between later tokens.", target)
          .field("percentile", &S::percentile, "The percentage of requests that must meet each target.",
                 {.min = 1, .max = 100})
          .field(
              "replicas", &S::replicas,
              "Copies of the model behind a least-loaded router. By default the fewest that meet the targets, or with "
              "none, all that the cluster holds.",
              {.min = 1, .max = most_gpus})
          .field("layout", &S::layout, "One replica's parallel layout. Fields left out are searched for.")
          .field("speculation", &S::speculation, "Speculative decoding.", {.shorthand = "draft_tokens"})
          .field(
              "disaggregation", &S::disaggregation,
              "Prefill on GPUs of its own, with the KV cache crossing the fabric. replicas and layout are then those "
              "that decode. No measurement backs it.",
              {.shorthand = "prefill_replicas"});
  return record;
}

void Serving::finish(Reading& reading) {
  if (request_rate && concurrency)
    reading.refuse("concurrency", "cannot stand beside requests_per_s. Remove one or the other.");
  if (trace_file.empty()) return;
  if (!reading.library().read_request_trace) return reading.refuse("trace", "cannot be read without a trace reader.");
  read_request_trace(*this, reading);
}

RequestArrivals Serving::arrivals() const {
  if (concurrency) return RequestArrivals::clients;
  if (trace && trace->requests.back().arrival > Seconds{}) return RequestArrivals::trace;
  return request_rate ? RequestArrivals::rate : RequestArrivals::at_once;
}

std::optional<Frequency> Serving::offered_rate() const {
  if (concurrency) return std::nullopt;
  if (request_rate || arrivals() != RequestArrivals::trace) return request_rate;
  return (count_of(trace->requests) - 1.0) / trace->requests.back().arrival;
}

}  // namespace flopcast::core
