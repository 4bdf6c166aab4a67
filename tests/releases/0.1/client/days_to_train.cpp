#include <flopcast/flopcast.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  auto scenario = flopcast::Scenario::load(argc > 1 ? argv[1] : "cluster.json");
  for (const char* transport : {"infiniband", "roce"}) {
    const flopcast::Report report = flopcast::simulate(scenario.set("cluster.fabric.transport", transport));
    std::cout << transport << ": " << report.number("run.days.p50").value() << " days\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
