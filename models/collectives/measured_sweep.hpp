#pragma once
#include <optional>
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

// What NCCL's own messages show. All are false in a log made without NCCL_DEBUG=INFO.
struct NetworkHints {
  bool sockets = false;             // the data went over TCP
  bool with_gpudirect = false;      // a channel crosses the network marked GDRDMA
  bool without_gpudirect = false;   // one crosses it unmarked
  bool gpudirect_disabled = false;  // NCCL says that it turned GPUDirect RDMA off
  std::string network;              // as NCCL names it: IB, Socket, AWS Libfabric
};

// One test of nccl-tests or rccl-tests.
struct MeasuredSweep {
  // all_reduce, all_gather, reduce_scatter, all_to_all, broadcast or send_recv; or one that is not simulated, such as
  // reduce, gather, scatter or hypercube.
  std::string op;
  bool op_guessed = false;  // the log does not name it, and its rows would suit another too

  std::optional<int> ranks, nodes;  // of one job
  // With no `ranks`, the counts that the rounded bandwidths allow. Otherwise both equal it.
  int fewest_ranks = 1, most_ranks = 1;
  int jobs = 1;     // over 1 when a launch fell apart into separate jobs, whose rows are then mixed
  int groups = 1;   // over 1 when NCCL_TESTS_SPLIT made that many communicators of `ranks` each
  std::string gpu;  // as the driver names it; empty with no device list

  std::vector<MeasuredPoint> points;  // by size, which may repeat; none of zero bytes
  double wrong_values = 0;
  NetworkHints hints;
  int line = 0;  // of the first row
};

}  // namespace flopcast::core
