#include <array>
#include <filesystem>

#include "cli/command.hpp"
#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/scenario/starter.hpp"
#include "engine/present/page.hpp"
#include "models/base/version.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

struct Shortcut {
  const char *option, *value, *key, *help;
};

constexpr auto shortcuts = std::to_array<Shortcut>({
    {"gpu", "ID", "cluster.gpu", "The GPU; h100-sxm by default."},
    {"gpus", "N", "cluster.gpus", "How many; 512 by default."},
    {"transport", "ID", "cluster.fabric.transport", "infiniband, roce, efa or tcp."},
    {"model", "ID", "model",
     "A catalog id, a Hugging Face config.json or none; by default a Llama that suits the cluster."},
    {"tokens", "N", "training.tokens", "Tokens to train on, such as 2T."},
    {"serve", "RATE", "serving.requests_per_s",
     "Serve the model, at so many requests a second, on the GPUs that it takes."},
    {"name", "TEXT", "name", "The title of reports."},
});

const char* model_that_suits(const Cluster& cluster) {
  const Bytes memory = cluster.gpus * cluster.gpu.memory;
  if (memory >= 16'000 * units::gib) return "llama3-70b";
  return memory >= 600 * units::gib ? "llama3-8b" : "llama3-1b";
}

Resolved starter(const Arguments& arguments, const Library& library) {
  Document document;
  document.set("version", scenario_format_version);
  document.set("cluster", Value::object({{"gpu", "h100-sxm"}, {"gpus", 512}}));
  document.set("finance", Value::object({{"delivery_months", 3}, {"bring_up_months", 1}}));
  if (arguments.has("serve")) {
    document.set("cluster.gpus", "auto");
    document.set(
        "serving",
        Value::object({{"input_tokens", 1000}, {"output_tokens", 300}, {"max_ttft_ms", 2000}, {"max_tpot_ms", 50}}));
  }
  for (const auto& [option, value, key, help] : shortcuts) {
    if (arguments.has(option)) apply_setting(document, key, *arguments.text(option), std::string("--") + option);
  }
  const std::string model = arguments.text("model").value_or("");
  const bool config = model.ends_with(".json") || (!model.empty() && std::filesystem::exists(model + "/config.json"));
  if (model == "none" || config) document.set("model", {});
  if (config) document.set("model.hf_config", model);
  apply_settings(arguments, document);
  if (!arguments.has("model") && document.merged().find("model") == nullptr) {
    const bool serves = document.merged().find("serving") != nullptr;
    document.set("model", serves ? "llama3-70b" : model_that_suits(resolve(document, library).scenario.cluster));
  }
  return resolve(document, library);
}

ExitStatus run_init(Invocation& invocation) {
  const Resolved resolved = starter(invocation.arguments, *invocation.library());
  if (invocation.format != Format::text) return invocation.print({.data = resolved.document.own});
  invocation.write(starter_text(resolved));
  return ExitStatus::done;
}

}  // namespace

Command init_command() {
  Command command{
      .name = "init",
      .summary = "Print a starter scenario, with comments.",
      .details = "With --format json it has none.",
      .examples = {"flopcast init > cluster.json",
                   "flopcast init --gpu b200 --gpus 1024 --model llama3-70b --tokens 2T | flopcast simulate -",
                   "flopcast init --gpu h200-sxm --model llama3-70b --serve 40 | flopcast simulate -"},
      .run = run_init};
  for (const auto& [option, value, key, help] : shortcuts) command.options.push_back({option, value, help});
  command.options.push_back({"set", "KEY=VALUE", "Any other key, such as finance.years=5.", Times::any});
  return command;
}

}  // namespace flopcast::core
