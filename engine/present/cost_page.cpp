#include "engine/present/report_sections.hpp"

namespace flopcast::core {

void add_cost(const Scenario& /*scenario*/, const Report& /*report*/, Answer& /*answer*/) {}

}  // namespace flopcast::core
