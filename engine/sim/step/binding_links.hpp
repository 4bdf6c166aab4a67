#pragma once

#include <vector>

#include "engine/sim/step/step_program.hpp"

namespace flopcast::core {

// For each kind of traffic that leaves its domain, the link that sets its pace in a step that lasts `step`.
std::vector<BindingLink> binding_links(const StepProgram& programs, int micro_batches, CommunicatorRoutes& routes,
                                       Seconds step);

}  // namespace flopcast::core
