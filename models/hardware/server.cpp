#include "models/hardware/server.hpp"

#include <algorithm>

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Server::record() {
  constexpr FieldRules draw{.max = 1e6};
  static const Record record =
      Declare<Server>()
          .field("gpus", &Server::gpus, "GPUs in the node.", {.min = 1, .max = 72})
          .field("scale_up_domain", &Server::scale_up_domain, "GPUs that share scale-up links.",
                 {.min = 1, .max = 1024})
          .field("nics", &Server::nics, "Compute-fabric NICs in the usual build.", {.min = 1, .max = 128})
          .field("nic_gbps", &Server::nic_speed, "Their speed.", {.min = 1, .max = 6400})
          .field("nics_per_cage", &Server::nics_per_cage,
                 "NICs that share one transceiver: 2 where they have twin-port cages.", {.min = 1, .max = 8})
          .field("sockets", &Server::sockets, "CPUs, for the scheduler's files.", {.min = 1, .max = 64})
          .field("cores_per_socket", &Server::cores_per_socket, "Cores of each.", {.min = 1, .max = 1024})
          .field("threads_per_core", &Server::threads_per_core, "Threads of each core.", {.min = 1, .max = 8})
          .field("memory_gib", &Server::memory, "The host's memory.", {.min = 1, .max = 1e6})
          .field("host_price_usd", &Server::host_price, "The node without its GPUs and compute-fabric NICs.",
                 {.max = 1e9})
          .field("host_idle_w", &Server::host_idle, "Idle draw, without GPUs and compute-fabric NICs.", draw)
          .field("host_busy_w", &Server::host_busy,
                 "Draw in training, with fans and conversion losses, without GPUs and compute-fabric NICs.", draw)
          .field("host_peak_w", &Server::host_peak, "The node's nameplate rating less its GPUs' limits.", draw)
          .field("rack_units", &Server::rack_units, "Height.", {.min = 1, .max = 60})
          .field("max_per_rack", &Server::max_per_rack,
                 "Nodes in a rack that is sold whole. By default power and height decide.", {.min = 1, .max = 128})
          .field("needs_liquid", &Server::needs_liquid, "Air cannot cool it.")
          .field("gpu_link_gb_s", &Server::gpu_link,
                 "A GPU's PCIe link to its NICs, in one direction. Faster NICs get a warning.",
                 {.min = 0.01, .max = 1e5})
          .field("gpu_copy_gb_s", &Server::gpu_copy, "From each GPU to host memory, with all copying at once.",
                 {.min = 0.01, .max = 1e5});
  return record;
}

void Server::finish(Reading& /*reading*/) {
  host_idle = std::min(host_idle, host_busy);
  host_peak = std::max(host_peak, host_busy);
}

}  // namespace flopcast::core
