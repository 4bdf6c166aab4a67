#pragma once

namespace flopcast::core {

class Reading;
struct Scenario;

// Reads demand.usage, tells which GPUs it measured, and gives a bill's prices to those that finance leaves open. It
// comes before the catalog fills them.
void take_measured_usage(Scenario& scenario, Reading& reading);

}  // namespace flopcast::core
