#pragma once
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "models/base/units.hpp"

namespace flopcast::core {

// One row of nccl-tests, out of place.
struct MeasuredPoint {
  Bytes bytes;
  Seconds time;
  Bandwidth bus_bandwidth;
};

// NCCL_ variables and their values.
using NcclSettings = std::map<std::string, std::string, std::less<>>;

// What NCCL's own messages show. A log made without NCCL_DEBUG=INFO leaves it all unset.
struct NetworkHints {
  bool sockets = false;             // the data went over TCP
  bool with_gpudirect = false;      // a channel crosses the network marked GDRDMA
  bool without_gpudirect = false;   // one crosses it unmarked
  bool gpudirect_disabled = false;  // NCCL says so, of some GPU and NIC
  std::string network;              // as NCCL names it: IB, Socket, AWS Libfabric

  std::optional<int> nics;         // the fewest that any host uses
  std::string nics_host;           // that host, if others use more
  bool mixed_link_layers = false;  // a host uses InfiniBand and RoCE ports together

  bool through_host_memory = false;  // GPUs of one node talk by SHM
  std::optional<bool> nvls;          // whether NVSwitch multicast is available
  bool collnet = false;              // a channel runs over SHARP
  std::optional<bool> multi_node_nvlink;
  std::optional<int> clique;  // the most ranks that share an NVLink domain
};

// One test of nccl-tests or rccl-tests.
struct MeasuredSweep {
  // all_reduce, all_gather, reduce_scatter, all_to_all, broadcast or send_recv; or one that is not simulated, such as
  // reduce, gather, scatter or hypercube.
  std::string op;
  bool op_guessed = false;  // the log does not name it, and its rows would suit another too

  std::optional<int> ranks, nodes;  // of one communicator
  // With no `ranks`, the counts that the rounded bandwidths allow. Otherwise both equal it.
  int fewest_ranks = 1, most_ranks = 1;
  int jobs = 1;    // over 1 when a launch fell apart into separate jobs, whose rows are then mixed
  int groups = 1;  // over 1 when NCCL_TESTS_SPLIT made that many communicators of `ranks` each
  int groups_per_node = 1;
  std::vector<std::string> gpus;  // each name that the driver gives; none with no device list
  std::set<std::string> hosts;    // of all groups; none unless the list is whole

  std::vector<MeasuredPoint> points;  // by size, which may repeat; none of zero bytes
  double wrong_values = 0;
  std::string failure;  // what the test said as it stopped early
  NcclSettings settings;
  NetworkHints hints;
  int line = 0;  // of the first row
};

}  // namespace flopcast::core
