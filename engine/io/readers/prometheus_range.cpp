#include "engine/io/readers/prometheus_range.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t most_series_points = 5'000'000, most_series_labels = 256, deepest_range_nesting = 16;

// Under today's names, DCGM's newer ones, and those of the exporter's first version. MIG has only the profiling ones.
std::optional<GpuMetric> dcgm_metric_called(std::string_view name) {
  using enum GpuMetric;
  static const std::map<std::string_view, GpuMetric> known = {{"DCGM_FI_DEV_GPU_UTIL", utilization},
                                                              {"DCGM_FI_DEV_GPU_UTIL_RATIO", utilization},
                                                              {"DCGM_FI_PROF_GR_ENGINE_ACTIVE", utilization},
                                                              {"DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO", utilization},
                                                              {"DCGM_FI_PROF_SM_ACTIVE", utilization},
                                                              {"DCGM_FI_PROF_SM_UTIL_RATIO", utilization},
                                                              {"DCGM_FI_PROF_PIPE_TENSOR_ACTIVE", utilization},
                                                              {"DCGM_FI_PROF_TENSOR_UTIL_RATIO", utilization},
                                                              {"dcgm_gpu_utilization", utilization},
                                                              {"DCGM_FI_DEV_FB_USED", memory},
                                                              {"dcgm_fb_used", memory},
                                                              {"DCGM_FI_DEV_POWER_USAGE", power},
                                                              {"DCGM_FI_DEV_BOARD_POWER_WATTS", power},
                                                              {"dcgm_power_usage", power}};
  const auto found = known.find(name);
  return found == known.end() ? std::nullopt : std::optional(found->second);
}

// A month of a cluster is tens of millions of points, far more than a tree of values should hold. So this follows the
// parser's events, and holds one series at a time.
class RangeAnswer final : public nlohmann::ordered_json::json_sax_t {
 public:
  RangeAnswer(std::string_view text, Origin file, GpuReadings& readings, std::map<std::string, int>& skipped)
      : text_(text), file_(std::move(file)), readings_(readings), skipped_(skipped) {}

  void read() {
    nlohmann::ordered_json::sax_parse(text_, this, nlohmann::ordered_json::input_format_t::json, true, true);
    if (status_ == "error") {
      refuse(fmt::format("the query failed, and Prometheus said \"{}\" ({}). Mend it and export again.",
                         clipped(error_, 300), clipped(error_type_)));
    }
    if (!has_result_) refuse("has no data.result. Give what Prometheus answers to /api/v1/query_range, unchanged.");
    if (series_ == 0) refuse("the query matched no series. Check the metrics' names, the labels and the period.");
    if (!ignored_.empty() && series_ == series_ignored_) {
      refuse(
          fmt::format("has only metrics such as {}. Query DCGM_FI_DEV_GPU_UTIL, DCGM_FI_DEV_FB_USED and "
                      "DCGM_FI_DEV_POWER_USAGE.",
                      ignored_));
    }
    if (series_ignored_ > 0) skipped_["series of other metrics"] += series_ignored_;
  }

  bool null() override { return number(std::nullopt); }
  bool boolean(bool /*flag*/) override { return in_point() ? refuse_point() : true; }
  bool number_integer(number_integer_t value) override { return number(static_cast<double>(value)); }
  bool number_unsigned(number_unsigned_t value) override { return number(static_cast<double>(value)); }
  bool number_float(number_float_t value, const string_t& /*spelling*/) override { return number(value); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& key) override {
    key_ = key;
    return true;
  }

  bool string(string_t& text) override {
    if (in_point()) return number(number_in_point(text));
    const Place place = places_.empty() ? Place::other : places_.back();
    if (place == Place::labels) label(text);
    if (place == Place::answer && key_ == "status") status_ = text;
    if (place == Place::answer && key_ == "error") error_ = text;
    if (place == Place::answer && key_ == "errorType") error_type_ = text;
    if (place == Place::data && key_ == "resultType" && text != "matrix") refuse_instant();
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::ordered_json::exception& /*error*/) override {
    file_.line = 1 + static_cast<int>(std::ranges::count(text_.substr(0, position - 1), '\n'));
    refuse(position > text_.size() ? "the file ends too soon, so the download was cut short. Export it again."
           : places_.empty() && has_result_
               ? "there is more after the answer's end. Give each answer a file of its own."
               : fmt::format("is not JSON at byte {}. Give Prometheus' answer unchanged.", position));
  }

 private:
  enum class Place { answer, data, result, series, labels, points, point, other };
  struct RangePoint {
    std::optional<double> time, value;
  };

  [[noreturn]] void refuse(const std::string& message) const { throw InputError("", message, file_); }
  [[noreturn]] void refuse_instant() const {
    refuse(
        "is the answer to an instant query, which has one moment. Ask /api/v1/query_range, with start, end and step.");
  }
  [[noreturn]] bool refuse_point() const {
    refuse(
        fmt::format("point {} of series {} is not [seconds since 1970, \"number\"]. Give Prometheus' answer unchanged.",
                    points_.size(), series_ + 1));
  }
  bool in_point() const { return !places_.empty() && places_.back() == Place::point; }

  // NaN and the infinities are numbers here, and no readings.
  double number_in_point(std::string_view text) const {
    text = trimmed(text);
    if (text.starts_with('+')) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) refuse_point();
    return value;
  }

  bool number(std::optional<double> value) {
    if (!places_.empty() && places_.back() == Place::labels && value) label(fmt::format("{}", *value));
    if (!places_.empty() && places_.back() == Place::points) refuse_point();
    if (in_point()) (items_in_point_++ == 0 ? points_.back().time : points_.back().value) = value;
    return true;
  }

  void label(const std::string& text) {
    if (labels_.size() == most_series_labels)
      refuse(fmt::format("a series has over {} labels, which is the limit. Check the file.", most_series_labels));
    if (key_ != "name") labels_[normalized(key_)] = trimmed(text);  // which would pass for __name__
  }

  Place place_within(Place outer) const {
    if (outer == Place::points) return Place::point;
    if (outer == Place::point) refuse_point();
    if (outer == Place::result) return Place::series;
    if (outer == Place::answer && key_ == "data") return Place::data;
    if (outer == Place::data && key_ == "result") return Place::result;
    if (outer == Place::series && key_ == "value") refuse_instant();
    if (outer == Place::series && key_ == "metric") return Place::labels;
    return outer == Place::series && key_ == "values" ? Place::points : Place::other;
  }

  bool open() {
    if (places_.size() == deepest_range_nesting)
      refuse("is nested too deeply to be Prometheus' answer. Check the file.");
    const Place place = places_.emplace_back(places_.empty() ? Place::answer : place_within(places_.back()));
    has_result_ = has_result_ || place == Place::result;
    if (place != Place::point) return true;
    if (points_.size() == most_series_points) {
      refuse(fmt::format("a series has over {} points, which is the limit. Take a longer step.",
                         with_commas(most_series_points)));
    }
    points_.emplace_back();
    items_in_point_ = 0;
    return true;
  }

  bool close() {
    if (in_point() && (items_in_point_ != 2 || !is_usage_time(points_.back().time.value_or(-1) * units::second)))
      refuse_point();
    if (places_.back() == Place::series) end_series();
    places_.pop_back();
    return true;
  }

  std::string first_label(std::initializer_list<const char*> keys) const {
    for (const char* key : keys) {
      if (const auto found = labels_.find(key); found != labels_.end() && !found->second.empty()) return found->second;
    }
    return "";
  }

  // A MIG instance has its GPU's UUID and index, and so has each pod that used it.
  std::string gpu_of_series() const {
    if (std::string uuid = first_label({"uuid"}); !uuid.empty()) return normalized(uuid);
    const std::string index = first_label({"gpu", "pcibusid", "device"});
    if (index.empty()) {
      refuse(
          fmt::format("series {} has no UUID or gpu label, so the query has joined the GPUs. Leave out sum() and "
                      "avg(): each GPU's own readings are needed.",
                      series_));
    }
    return first_label({"hostname", "kubernetesnode", "node", "instance"}) + "/" + index;
  }

  void end_series() {
    ++series_;
    const std::string name = first_label({"name"});
    if (name.empty()) {
      refuse(
          fmt::format("series {} has no __name__, which functions such as avg_over_time drop, so its metric is not "
                      "known. Query the bare metric, or put the name back with label_replace.",
                      series_));
    }
    if (const std::optional<GpuMetric> metric = dcgm_metric_called(name)) {
      const int gpu = readings_.gpu_called(gpu_of_series(), first_label({"modelname"}));
      for (const RangePoint& point : points_) readings_.add(gpu, *metric, *point.time * units::second, point.value);
    } else {
      ++series_ignored_;
      ignored_ = clipped(name);
    }
    labels_.clear();
    points_.clear();
  }

  std::string_view text_;
  Origin file_;
  GpuReadings& readings_;
  std::map<std::string, int>& skipped_;
  std::vector<Place> places_;
  std::string key_, status_, error_, error_type_, ignored_;
  std::map<std::string, std::string, std::less<>> labels_;  // by normalized key, so that Hostname is hostname
  std::vector<RangePoint> points_;
  int items_in_point_ = 0, series_ = 0, series_ignored_ = 0;
  bool has_result_ = false;
};

}  // namespace

void read_prometheus_range(const TableSource& source, GpuReadings& readings, std::map<std::string, int>& skipped) {
  const auto text =
      source.text ? source.text : std::make_shared<const std::string>(read_text(source.path, most_prometheus_bytes));
  readings.begin_file(file_origin(source.path));
  RangeAnswer(*text, file_origin(source.path), readings, skipped).read();
  readings.end_file();
}

}  // namespace flopcast::core
