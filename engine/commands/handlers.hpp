#pragma once
#include "engine/commands/request.hpp"

// One for each kind of request. Fronts call `run`.
namespace flopcast::core {

Outcome handle(const SimulateRequest& request, Context& context);
Outcome handle(const CompareRequest& request, Context& context);
Outcome handle(const SweepRequest& request, Context& context);
Outcome handle(const PlanRequest& request, Context& context);
Outcome handle(const AdviseRequest& request, Context& context);
Outcome handle(const CheckRequest& request, Context& context);
Outcome handle(const CollectiveTableRequest& request, Context& context);
Outcome handle(const FabricRequest& request, Context& context);
Outcome handle(const DeployRequest& request, Context& context);
Outcome handle(const ValidateRequest& request, Context& context);
Outcome handle(const ConstantsRequest& request, Context& context);
Outcome handle(const CalibrateRequest& request, Context& context);
Outcome handle(const CatalogRequest& request, Context& context);

}  // namespace flopcast::core
