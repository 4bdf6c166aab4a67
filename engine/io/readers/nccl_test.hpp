#pragma once
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/io/readers/nccl_rows.hpp"

namespace flopcast::core::nccl {

struct Device {
  int rank = 0, group = 0;
  std::string_view host, name;
};

// Gathers what the text or the JSON says of one test.
class LoggedTest {
 public:
  MeasuredSweep sweep;

  bool has_rows() const { return !rows_.empty(); }
  // Rows that move nothing are left out.
  void add_row(const NcclRow& row, int line);
  void add_device(const Device& device);
  // From "NCCL INFO" or "NCCL WARN" on.
  void add_message(std::string_view host, std::string_view message);
  // There must be a row.
  MeasuredSweep finished();

 private:
  void note_nics(std::string_view host, int count);
  void note_transports(std::string_view host, std::string_view message);
  void note_communicator(std::string_view host, std::string_view message);
  void count_ranks_and_nodes();

  struct Group {
    std::set<int> ranks;
    std::set<std::string> hosts;
  };

  std::vector<NcclRow> rows_;
  std::map<int, Group> groups_;
  std::map<int, std::string> host_of_rank_;  // from NCCL's messages
  std::map<std::string, int> nics_of_host_;
  int listed_ranks_ = 0, rank_zeros_ = 0, devices_ = 0;
  bool sockets_found_ = false;
};

// Keeps a word such as NCCL_ALGO=Ring, and says whether it was one.
bool note_assignment(std::string_view word, NcclSettings& settings);

}  // namespace flopcast::core::nccl
