#pragma once
#include "engine/present/page.hpp"
#include "engine/study/fleet/modelled_work.hpp"
#include "models/hardware/pool.hpp"

namespace flopcast::core {

// How the demand's services and job classes that name a model come by their GPUs.
void add_modelled_work(const ModelledWork& work, const Pools& pools, Page& page);
Value services_data(const ModelledWork& work, const Pools& pools);
Value job_classes_data(const ModelledWork& work, const Pools& pools);

}  // namespace flopcast::core
