#include "engine/io/readers/hf_config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

#include "engine/io/json/json.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

using Type = Value::Type;
using Keys = std::initializer_list<const char*>;  // spellings of one key

// Carries a config's keys over to a model's fields, and collects what is missing or wrong.
class Translation {
 public:
  explicit Translation(const Value& config) : config_(config) { fields_.origin = config.origin; }

  const Value* given(Keys keys) const {
    for (const char* key : keys) {
      if (const Value* value = config_.find(key); value != nullptr && !value->is(Type::null)) return value;
    }
    return nullptr;
  }

  double count(Keys keys, std::optional<double> otherwise = std::nullopt) {
    const Value* value = given(keys);
    if (value == nullptr && !otherwise) refuse(*keys.begin(), "missing. Copy it from the model's own config.json.");
    if (value == nullptr) return otherwise.value_or(1);
    if (value->is(Type::number) && value->number() >= 0 && value->number() == std::floor(value->number()))
      return value->number();
    refuse(*keys.begin(), fmt::format("{} is not a count. Give a whole number.", clipped(value->brief())));
    return 1;
  }

  bool flag(const char* key, bool otherwise) {
    const Value* value = given({key});
    if (value != nullptr && !value->is(Type::flag)) {
      refuse(key, fmt::format("{} is not a switch. Write true or false.", clipped(value->brief())));
    }
    return value != nullptr ? value->flag() : otherwise;
  }

  void set(const char* field, Value value) { fields_.set(field, std::move(value)).origin = config_.origin; }
  double field(const char* name) const { return fields_.find(name)->number(); }
  void copy(const char* field, Keys keys) {
    fields_.set(field, count(keys)).origin = (given(keys) != nullptr ? *given(keys) : config_).origin;
  }
  void copy_if_given(const char* field, Keys keys) {
    if (given(keys) != nullptr) copy(field, keys);
  }

  void refuse(const char* key, std::string message) {
    problems_.push_back({(given({key}) != nullptr ? *given({key}) : config_).origin, key, std::move(message)});
  }

  Value result() const {
    if (!problems_.empty()) throw InputError(problems_);
    return fields_;
  }

 private:
  const Value& config_;
  Value fields_ = Value::object();
  std::vector<Problem> problems_;
};

constexpr const char* give_a_shape = "Give the model's shape in the scenario instead.";

void set_biases(Translation& t, bool attention, bool mlp) {
  t.set("qkv_bias", attention);
  t.set("attention_out_bias", attention);
  t.set("mlp_bias", mlp);
}

// `layers` have the window, unless the config lists each layer's kind.
void set_window(Translation& t, double layers) {
  if (const Value* kinds = t.given({"layer_types"})) {
    layers = static_cast<double>(std::ranges::count(kinds->items(), Value("sliding_attention")));
  }
  if (t.count({"sliding_window"}, 0) == 0 || layers <= 0) return;
  t.copy("sliding_window", {"sliding_window"});
  t.set("sliding_layers", layers);
}

void set_experts(Translation& t) {
  t.copy("experts", {"num_local_experts", "num_experts", "n_routed_experts"});
  t.copy("experts_per_token", {"num_experts_per_tok", "experts_per_token"});
  t.copy_if_given("expert_ffn_hidden", {"moe_intermediate_size"});
  t.copy_if_given("shared_experts", {"n_shared_experts"});
  t.copy_if_given("dense_layers", {"first_k_dense_replace"});
  for (const char* key : {"moe_layer_freq", "decoder_sparse_step"}) {
    if (t.count({key}, 1) != 1)
      t.refuse(key, fmt::format("dense layers between MoE layers are not modelled. {}", give_a_shape));
  }
  const Value* dense = t.given({"mlp_only_layers"});
  if (dense == nullptr || dense->items().empty()) return;
  const auto count = static_cast<double>(dense->items().size());
  t.set("dense_layers", count);
  if (std::ranges::any_of(dense->items(), [count](const Value& layer) { return layer.number() >= count; })) {
    t.refuse("mlp_only_layers", fmt::format("only leading dense layers are modelled. {}", give_a_shape));
  }
}

void any_decoder(Translation& t, bool tied) {
  t.copy("layers", {"num_hidden_layers", "n_layer"});
  t.copy("hidden", {"hidden_size", "n_embd", "n_embed"});
  t.copy("heads", {"num_attention_heads", "n_head"});
  t.copy("vocab", {"vocab_size"});
  t.set("tied_embeddings", t.flag("tie_word_embeddings", tied));
  if (t.flag("add_cross_attention", false)) t.refuse("add_cross_attention", "only decoder-only models are modelled.");
}

void llama(Translation& t) {
  any_decoder(t, false);
  t.copy("ffn_hidden", {"intermediate_size"});
  t.copy_if_given("kv_heads", {"num_key_value_heads"});
  t.copy_if_given("head_dim", {"head_dim"});
  set_biases(t, t.flag("attention_bias", false), t.flag("mlp_bias", false));
}

// Unlike Llama's, these families' default is not one KV head for each query head.
void grouped_query(Translation& t) {
  llama(t);
  t.copy("kv_heads", {"num_key_value_heads"});
}

void mistral(Translation& t) {
  grouped_query(t);
  set_window(t, t.field("layers"));
}

void phi3(Translation& t) {
  llama(t);
  set_window(t, t.field("layers"));
}

void mixtral(Translation& t) {
  mistral(t);
  set_experts(t);
}

void any_qwen(Translation& t) {
  grouped_query(t);
  if (t.flag("use_sliding_window", false)) set_window(t, t.field("layers") - t.count({"max_window_layers"}, 0));
}

void qwen2(Translation& t) {
  any_qwen(t);
  t.set("qkv_bias", true);
}

void qwen3(Translation& t) {
  any_qwen(t);
  t.set("head_dim", t.count({"head_dim"}, 128));
  t.set("qk_norm", true);
}

void qwen3_moe(Translation& t) {
  any_qwen(t);
  t.set("qk_norm", true);
  set_experts(t);
}

void gemma(Translation& t) {
  grouped_query(t);
  t.set("head_dim", t.count({"head_dim"}, 256));
  t.set("tied_embeddings", t.flag("tie_word_embeddings", true));
}

void gemma2(Translation& t) {
  gemma(t);
  t.set("norms_per_layer", 4);
  set_window(t, std::ceil(t.field("layers") / 2));
}

void gemma3(Translation& t) {
  gemma(t);
  t.set("norms_per_layer", 4);
  t.set("qk_norm", true);
  const double period = std::max(t.count({"sliding_window_pattern"}, 6), 1.0);
  set_window(t, t.field("layers") - std::floor(t.field("layers") / period));
}

void gpt_oss(Translation& t) {
  grouped_query(t);
  set_biases(t, t.flag("attention_bias", true), true);
  t.set("attention_sinks", true);
  set_window(t, std::ceil(t.field("layers") / 2));
  set_experts(t);
}

void glm4_moe(Translation& t) {
  grouped_query(t);
  t.set("attention_out_bias", false);
  t.set("qk_norm", t.flag("use_qk_norm", false));
  set_experts(t);
}

void deepseek(Translation& t) {
  any_decoder(t, false);
  t.copy("ffn_hidden", {"intermediate_size"});
  t.copy("kv_lora_rank", {"kv_lora_rank"});
  t.copy_if_given("q_lora_rank", {"q_lora_rank"});
  t.copy("rope_head_dim", {"qk_rope_head_dim"});
  t.set("head_dim", t.count({"qk_nope_head_dim"}) + t.field("rope_head_dim"));
  t.copy("value_head_dim", {"v_head_dim"});
  set_experts(t);
}

void two_matrix_decoder(Translation& t, bool tied) {
  any_decoder(t, tied);
  t.set("mlp", "gelu");
  t.copy_if_given("ffn_hidden", {"intermediate_size", "n_inner"});
  set_biases(t, t.flag("attention_bias", true), true);
}

void gpt2(Translation& t) {
  two_matrix_decoder(t, true);
  t.copy("learned_positions", {"n_positions", "max_position_embeddings"});
}

void gpt_bigcode(Translation& t) {
  gpt2(t);
  if (t.flag("multi_query", true)) t.set("kv_heads", 1);
}

void gpt_neox(Translation& t) { two_matrix_decoder(t, false); }

struct Family {
  std::string_view model_type;
  void (*translate)(Translation&);
};

constexpr auto families = std::to_array<Family>({{"deepseek_v2", deepseek},
                                                 {"deepseek_v3", deepseek},
                                                 {"gemma", gemma},
                                                 {"gemma2", gemma2},
                                                 {"gemma3_text", gemma3},
                                                 {"glm4_moe", glm4_moe},
                                                 {"gpt2", gpt2},
                                                 {"gpt_bigcode", gpt_bigcode},
                                                 {"gpt_neox", gpt_neox},
                                                 {"gpt_oss", gpt_oss},
                                                 {"granite", llama},
                                                 {"kimi_k2", deepseek},
                                                 {"llama", llama},
                                                 {"mistral", mistral},
                                                 {"mixtral", mixtral},
                                                 {"phi3", phi3},
                                                 {"qwen2", qwen2},
                                                 {"qwen3", qwen3},
                                                 {"qwen3_moe", qwen3_moe}});

const Family& family_of(const Value& config) {
  const Value* type = config.find("model_type");
  const Value* first_class = config.at_path("architectures.0");
  if (type == nullptr && first_class == nullptr) {
    throw InputError("model_type", "missing, so this is not a Hugging Face config. Give the model's config.json.",
                     config.origin);
  }
  const std::string name =
      type != nullptr ? type->text() : first_class->text().substr(0, first_class->text().find("For"));
  std::vector<std::string> known;
  for (const Family& family : families) {
    if (normalized(family.model_type) == normalized(name)) return family;
    known.emplace_back(family.model_type);
  }
  const Value& named = type != nullptr ? *type : *first_class;
  const std::string with_class = type != nullptr && first_class != nullptr ? " (" + first_class->text() + ")" : "";
  throw InputError(
      "model_type",
      fmt::format("{}{} is not an architecture that Flopcast can describe. It reads {}. {}{}", clipped(named.brief()),
                  clipped(with_class), joined(known), give_a_shape,
                  config.find("text_config") != nullptr ? " Or save text_config as a file of its own." : ""),
      named.origin);
}

std::string model_name(const Value& config, const std::filesystem::path& path) {
  const Value* given = config.find("_name_or_path");
  std::string name = given != nullptr ? std::filesystem::path(given->text()).filename().string() : "";
  if (name.empty() || name == ".")
    name = (path.filename() == "config.json" ? path.parent_path().filename() : path.stem()).string();
  return name.empty() || name.starts_with('.') ? std::string(family_of(config).model_type) : name;
}

}  // namespace

Value model_fields(const Value& config, const std::string& path) {
  Translation translation(config);
  family_of(config).translate(translation);
  translation.set("name", model_name(config, path));
  return translation.result();
}

Value read_hf_config(const std::string& path) {
  std::error_code unknown;
  const std::string file = std::filesystem::is_directory(path, unknown) ? path + "/config.json" : path;
  return model_fields(read_json(file), file);
}

}  // namespace flopcast::core
