// Calls everything that release 0.1's header declares.
#include <flopcast/flopcast.hpp>
#include <fstream>
#include <iostream>

namespace {

void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

bool is_refused(const flopcast::Scenario& scenario) try {
  flopcast::simulate(scenario);
  return false;
} catch (const flopcast::InputError&) {
  return true;
}

}  // namespace

int main() try {
  using flopcast::Format;
  auto scenario = flopcast::Scenario::parse(R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "model": "llama3-8b"})");
  scenario.set("name", "Two nodes").set("cluster.gpus", 16).set("reliability.async_checkpoint", true);
  scenario.set("training.global_batch", 16.0).set("model.layers", std::string("4"));
  const flopcast::Report report = flopcast::simulate(flopcast::Scenario::parse(scenario.json()));
  expect(report.workable() && report.flag("memory.fits") == true, "flag");
  expect(report.number("model.parameters") > 1e9 && !report.number("name"), "number");
  expect(report.text("name") == "Two nodes" && !report.keys().empty(), "text and keys");
  for (const Format format : {Format::text, Format::json, Format::csv, Format::html})
    expect(report.write(format).find("Two nodes") != std::string::npos, "write");
  report.save("report.json", Format::json);
  expect(std::ifstream("report.json").get() == '{', "save");
  for (const auto mode : {flopcast::Mode::folded, flopcast::Mode::exact})
    expect(flopcast::simulate(scenario, mode).number("step.mfu") > 0.0, "mode");
  expect(is_refused(scenario.set("cluster.gpus", "many")), "InputError");
  expect(!flopcast::version().empty(), "version");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
