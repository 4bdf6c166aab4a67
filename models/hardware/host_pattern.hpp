#pragma once
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace flopcast::core {

// Text with the fields {node}, or {rack} and {slot}, each of which may give its first number: "gpu{node:001}". The
// names that it makes need no quoting in a shell, in Slurm's files or in Kubernetes.
class HostPattern {
 public:
  // Both throw an InputError.
  explicit HostPattern(std::string_view pattern);
  static void check(std::string_view pattern);

  std::string name(int node, int nodes_per_rack) const;

 private:
  struct Piece {
    std::string text;
    int field = -1;  // of those that follow the text: node, rack or slot
    int first = 0, digits = 1;
  };
  std::vector<Piece> pieces_;
};

// Lower-case letters, digits and hyphens, from any text: "Team A/B" gives "team-a-b". It may be empty.
std::string dns_label(std::string_view text);

// As Slurm shortens them: "node[0-31,40]".
std::string host_list(std::span<const std::string> names);

}  // namespace flopcast::core
