#include "gui/design_name.hpp"

#include <QRegularExpression>
#include <cmath>
#include <optional>

#include "engine/io/scenario/scenario_file.hpp"
#include "gui/forms/choices.hpp"
#include "models/base/format.hpp"

namespace flopcast::gui {
namespace {

// As a whole word or its plural, and not as part of a longer number.
QRegularExpression mention_of(const QString& pattern) {
  return QRegularExpression(R"((?<![\w$]|\d[,.])(?:)" + pattern + R"()(?=s?\b)(?![,.]\d))",
                            QRegularExpression::CaseInsensitiveOption);
}

QString any_word_with_a_digit(const QString& name) {
  QStringList patterns{QRegularExpression::escape(name)};
  for (const QString& word : name.split(' ')) {
    if (word.size() > 1 && word.contains(QRegularExpression("\\d"))) patterns << QRegularExpression::escape(word);
  }
  return patterns.join('|');
}

std::optional<double> gpu_count_in(const Value& given, const Field& field) {
  try {
    const double count = given.is(Value::Type::text) ? read_quantity(given.text(), field.unit) : given.number();
    if (count >= field.rules.min && count <= field.rules.max && count == std::floor(count)) return count;
  } catch (const InputError&) {
    return std::nullopt;  // the form says what is wrong with it
  }
  return std::nullopt;
}

// False if the name speaks of the old size in a way that cannot be rewritten.
bool follow_gpu_count(QString& name, const Setting& was, const Setting& now, const QString& gpu) {
  const std::optional<double> after = gpu_count_in(now.given, *now.field);
  const double before = gpu_count_in(was.given, *was.field).value_or(was.resolved.number());
  if (!after || *after == before) return true;
  const QString counted = any_word_with_a_digit(gpu) + "|GPU";
  const QRegularExpression count =
      mention_of(QString("(?:%1|%2)(?=(?:x| x)?[ -](?:%3)s?\\b(?! node| rack| server))")
                     .arg(qt(with_commas(before)), QString::number(before, 'f', 0), counted));
  if (!name.contains(count)) return !name.contains(mention_of(counted + "|node|rack|server"));
  name.replace(count, qt(with_commas(*after)));
  return true;
}

QString part_name_in(const Setting& setting, const Catalog& catalog) {
  const std::string id = setting.resolved.text();
  return id.empty() ? "" : choice_name(*setting.field, id, catalog);
}

bool follow_part(QString& name, const QString& before, const QString& after) {
  if (before.isEmpty() || before == after) return true;
  const QRegularExpressionMatch whole = mention_of(QRegularExpression::escape(before)).match(name);
  if (!whole.hasMatch() || after.isEmpty()) return !name.contains(mention_of(any_word_with_a_digit(before)));
  name.replace(whole.capturedStart(), whole.capturedLength(), after);
  return true;
}

// A name cannot be made to take in other pools, so it holds only if it names none of the GPUs.
bool holds_for_pools(const QString& name, const FormState& before, const std::vector<Setting>& after) {
  const auto hardware = [](const std::vector<Setting>& settings) {
    std::vector<Value> values;
    for (const Setting& pool : setting_at(settings, "pools")->children) {
      for (const char* key : {".gpu", ".gpus"}) values.push_back(setting_at(pool.children, pool.key + key)->given);
    }
    return values;
  };
  const auto is_named = [&](const Setting& pool) {
    const QString gpu = part_name_in(*setting_at(pool.children, pool.key + ".gpu"), before.catalog);
    return !gpu.isEmpty() && name.contains(mention_of(any_word_with_a_digit(gpu)));
  };
  return hardware(before.settings) == hardware(after) ||
         (!is_named(*setting_at(before.settings, "cluster")) &&
          std::ranges::none_of(setting_at(before.settings, "pools")->children, is_named));
}

}  // namespace

void follow_design_in_name(Document& edited, const FormState& before) {
  const Setting* named = setting_at(before.settings, "name");
  if (named == nullptr || named->given.text().empty()) return;
  const std::vector<Setting> after = settings_of(edited, nullptr, before.catalog);
  if (setting_at(after, "name")->given != named->given) return;

  const auto was = [&before](std::string_view key) -> const Setting& { return *setting_at(before.settings, key); };
  QString name = qt(named->given.text());
  bool holds = follow_gpu_count(name, was("cluster.gpus"), *setting_at(after, "cluster.gpus"),
                                part_name_in(was("cluster.gpu"), before.catalog));
  for (const char* key : {"cluster.gpu", "model", "cluster.fabric.transport", "cluster.storage.kind"}) {
    const Setting& now = *setting_at(after, key);
    if (now.given == was(key).given) continue;
    holds = follow_part(name, part_name_in(was(key), before.catalog), part_name_in(now, before.catalog)) && holds;
  }
  if (!holds || !holds_for_pools(name, before, after)) return apply_setting(edited, "name", "null");
  if (name != qt(named->given.text())) edited.set("name", name.toStdString());
}

}  // namespace flopcast::gui
