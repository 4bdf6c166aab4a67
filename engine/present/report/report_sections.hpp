#pragma once
#include "engine/present/page.hpp"

namespace flopcast::core {

struct Scenario;
struct Report;
struct Transformer;

Value model_data(const Transformer& model);

// Each adds its page, if it has one for this report, and its keys of the data.
void add_training(const Scenario& scenario, const Report& report, Answer& answer);
void add_serving(const Scenario& scenario, const Report& report, Answer& answer);
void add_fabric(const Scenario& scenario, const Report& report, Answer& answer);
void add_racks(const Scenario& scenario, const Report& report, Answer& answer);
void add_run_and_site(const Scenario& scenario, const Report& report, Answer& answer);
void add_pools(const Scenario& scenario, const Report& report, Answer& answer);
void add_fleet(const Scenario& scenario, const Report& report, Answer& answer);
void add_cost(const Scenario& scenario, const Report& report, Answer& answer);

}  // namespace flopcast::core
