#include <algorithm>
#include <cmath>

#include "models/demand/job_stream.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using namespace units;

std::vector<FleetJob> drawn(const JobClass& job_class, Seconds horizon) {
  return draw_jobs(job_class, {{.duration = hour}}, horizon, {1, "test"});
}

template <class When>
double count_submitted(const std::vector<FleetJob>& jobs, When when) {
  return static_cast<double>(std::ranges::count_if(jobs, when, &FleetJob::submit));
}

TEST_CASE("Arrivals keep their mean rate under a daily and a weekly profile", "[fleet]") {
  JobClass job_class{{.daily_swing = 0.5, .peak_hour = 14, .weekend = 0.25}};
  job_class.rate = 2000 / day;
  const std::vector<FleetJob> jobs = drawn(job_class, 140 * day);
  const auto in_hour = [&](double h) {
    return count_submitted(jobs, [h](Seconds time) { return std::fmod(std::floor(time / hour), 24) == h; });
  };
  const double weekends = count_submitted(jobs, [](Seconds time) { return std::fmod(time / day, 7) >= 5; });
  CHECK(count_of(jobs) == Approx(280'000).epsilon(0.01));
  CHECK(in_hour(14) / in_hour(2) == Approx(1.5 / 0.5).epsilon(0.05));
  CHECK(weekends / count_of(jobs) == Approx(0.5 / 5.5).epsilon(0.03));
  CHECK(std::ranges::is_sorted(jobs, {}, &FleetJob::submit));
}

TEST_CASE("Yearly growth compounds", "[fleet]") {
  JobClass job_class{{.growth_per_year = 0.5}};
  job_class.rate = 10 / day;
  job_class.arrivals = Arrivals::regular;
  const std::vector<FleetJob> jobs = drawn(job_class, 2 * year);
  const double first_year = count_submitted(jobs, [](Seconds time) { return time < year; });
  CHECK(first_year == Approx(3650 * 0.5 / std::log(1.5)).margin(2));
  CHECK(count_of(jobs) == Approx(2.5 * first_year).margin(4));
  CHECK(count_of(jobs) == Approx(expected_jobs(job_class, 2 * year)).margin(2));
}

TEST_CASE("Lognormal durations have the mean and the spread asked for", "[fleet]") {
  JobClass job_class;
  job_class.rate = 1000 / day;
  job_class.duration_spread = 0.5;
  const std::vector<FleetJob> jobs = drawn(job_class, 100 * day);
  double mean = 0, square = 0;
  for (const FleetJob& job : jobs) {
    mean += job.duration / hour / count_of(jobs);
    square += std::pow(job.duration / hour, 2) / count_of(jobs);
  }
  CHECK(mean == Approx(1).epsilon(0.01));
  CHECK(std::sqrt(square - mean * mean) == Approx(0.5).epsilon(0.03));
}

TEST_CASE("A trace is scaled over the same days, and repeated after them", "[fleet]") {
  JobTrace trace;
  for (int i = 0; i < 2400; ++i) trace.jobs.push_back({i * 0.1 * hour, hour});
  const std::vector<FleetJob> scaled = replayed_jobs(trace, {.scale = 2.5}, {1, "test"});
  CHECK(count_of(scaled) == Approx(6000).epsilon(0.02));
  CHECK(scaled.back().submit < 10 * day);
  const std::vector<FleetJob> repeated = replayed_jobs(trace, {.repeat = 3}, {1, "test"});
  REQUIRE(repeated.size() == 7200);
  CHECK(repeated[4800].submit == 20 * day);
}

TEST_CASE("Demand that makes no sense is refused, with the key and the remedy", "[fleet]") {
  const auto [demand, words] = GENERATE(table<std::string, std::string>({
      {R"({"utilization": 0.5, "services": [{"peak_gpus": 1}]})", "demand.utilization"},
      {R"({"jobs": [{"arrivals_per_day": 1}]})", "demand.jobs.0.duration_hours"},
      {R"({"jobs": [{"arrivals_per_day": 1, "model": "llama3-8b"}]})", "demand.jobs.0.tokens"},
      {R"({"jobs": [{"arrivals_per_day": 1, "duration_hours": 1, "gpus": 2, "mig_slices": 1}]})", "part of one GPU"},
      {R"({"jobs": [{"arrivals_per_day": 1e6, "duration_hours": 1}]})", "the limit is 12,000,000"},
      {R"({"teams": [{"name": "a"}, {"name": "A"}]})", "listed twice"},
      {R"({"teams": [{"name": "a", "borrow_gpus": 8}]})", "demand.teams.0.quota_gpus"},
      {R"({"maintenance": [{"duration_hours": 48, "every_days": 2}]})", "raise every_days"},
      {R"({"trace": "no-such-trace.csv"})", "no-such-trace.csv"},
  }));
  const std::string setting = "demand=" + demand;
  const std::string message =
      refusal_of([&] { scenario_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}})", {setting}); });
  CAPTURE(message);
  CHECK(contains(message, words));
}

TEST_CASE("Copies of a trace of one week do not land on each other", "[fleet]") {
  JobTrace trace;
  for (const double days : {0.0, 6.5})
    trace.jobs.push_back({.submit = days * units::day, .duration = units::hour, .gpus = 1});
  const std::vector<FleetJob> jobs = replayed_jobs(trace, {.scale = 4}, {1, "scale"});
  REQUIRE(jobs.size() == 8);
  for (std::size_t i = 1; i < jobs.size(); ++i) CHECK(jobs[i].submit - jobs[i - 1].submit > units::hour);
}

}  // namespace
}  // namespace flopcast::core
