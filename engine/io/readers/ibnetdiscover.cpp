#include "engine/io/readers/ibnetdiscover.hpp"

#include <fmt/core.h>
#include <charconv>
#include <map>
#include <unordered_map>
#include <utility>

#include "engine/io/readers/log_lines.hpp"
#include "engine/io/readers/logged_figure.hpp"
#include "engine/io/readers/nccl_words.hpp"
#include "models/base/format.hpp"
#include "models/base/numbers.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace ibnetdiscover {
namespace {

// The number that `text` starts with, if `closer` follows it.
template <class Number>
std::optional<Number> number_before(std::string_view text, char closer, int base = 10) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc{} && text.substr(end - text.data()).starts_with(closer) ? std::optional(number)
                                                                                    : std::nullopt;
}

// Of the first "S-0002c90300a1b2c3".
std::optional<std::uint64_t> guid_in(std::string_view text) {
  const std::string_view id = text_after(text, "\"");
  return id.size() > 2 && id[1] == '-' ? number_before<std::uint64_t>(id.substr(2), '"', 16) : std::nullopt;
}

// It follows the peer's description, and --full puts more after it.
std::optional<LinkRate> rate_in(std::string_view comment) {
  for (const std::string_view word : nccl::words_of(comment.substr(comment.rfind('"') + 1))) {
    const std::optional<int> lanes = number_before<int>(word, 'x');
    const std::optional<LaneRate> lane = named<LaneRate>(text_after(word, "x"));
    if (lane && lanes >= 1 && lanes <= 12) return LinkRate{*lanes, *lane};
  }
  return std::nullopt;
}

struct PortLine {
  DevicePort own;
  std::uint64_t peer = 0;
  int peer_port = 0, line = 0;
  std::optional<LinkRate> rate;
};

class Reader {
 public:
  explicit Reader(const std::string& path) : path_(path) {}

  void take(std::string_view text, int line) {
    line_ = line;
    const std::string_view fields = text.substr(0, text.find('#')), comment = text_after(text, "#");
    const nccl::Words words = nccl::words_of(fields);
    if (words.empty()) return;
    if (words[0] == "devid=0xcf09") aggregates_ = true;
    if (words[0].starts_with('[') && nccl::has(fields, "\"")) take_port(fields, comment);
    if (words[0] == "Switch" || words[0] == "Ca" || words[0] == "Rt")
      take_device(words[0] == "Switch", fields, comment);
  }

  DiscoveredFabric finish() && {
    std::map<DevicePort, DevicePort> peers;
    for (const PortLine& port : ports_) {
      line_ = port.line;
      const auto peer = index_.find(port.peer);
      if (peer == index_.end()) {
        refuse(
            fmt::format("this port leads to 0x{:016x}, which has no record, so the file is cut short. Give all that "
                        "ibnetdiscover printed.",
                        port.peer));
      }
      if (port.own.device == skipped || peer->second == skipped) continue;
      const DevicePort far{peer->second, port.peer_port};
      const auto [from_near, is_new] = peers.emplace(port.own, far);
      if (from_near->second != far || peers.emplace(far, port.own).first->second != port.own || far == port.own)
        refuse("this line and another disagree about what a port leads to. Run ibnetdiscover again.");
      if (is_new) fabric_.links.push_back({{port.own, far}, port.rate});
    }
    line_ = 0;
    if (fabric_.links.empty())
      refuse("no links of ibnetdiscover are here. Run it as root with no options, on a host whose port is active.");
    return std::move(fabric_);
  }

 private:
  static constexpr int skipped = -1;

  [[noreturn]] void refuse(const std::string& message) const {
    throw InputError("", message, line_origin(path_, line_));
  }

  void take_device(bool is_switch, std::string_view fields, std::string_view comment) {
    const std::optional<std::uint64_t> guid = guid_in(fields);
    if (!guid) return;
    std::string_view description = text_after(comment, "\"");
    description = trimmed(description.substr(0, description.rfind('"')));
    const bool aggregates = std::exchange(aggregates_, false) || nccl::has(description, "Aggregation Node");
    device_ = aggregates && !is_switch ? skipped : count_of(fabric_.devices);
    if (!index_.emplace(*guid, *device_).second)
      refuse(fmt::format("0x{:016x} has a second record. Give the output of one run of ibnetdiscover.", *guid));
    if (count_of(index_) > most_discovered_devices)
      refuse(
          fmt::format("there are over {} devices, the limit. Give one subnet.", with_commas(most_discovered_devices)));
    if (device_ != skipped) fabric_.devices.push_back({is_switch, *guid, std::string(clipped(description))});
  }

  int port_number(std::string_view text) const {
    const std::optional<int> port = number_before<int>(text_after(text, "["), ']');
    if (!port || *port < 1 || *port > most_infiniband_ports)
      refuse(
          fmt::format("a port here is not a number from 1 to {}. Give the output unchanged.", most_infiniband_ports));
    return *port - 1;
  }

  void take_port(std::string_view fields, std::string_view comment) {
    const std::optional<std::uint64_t> peer = guid_in(fields);
    if (!peer) return;
    if (!device_) refuse("this port comes before any Switch or Ca line. Give all that ibnetdiscover printed.");
    ports_.push_back(
        {{*device_, port_number(fields)}, *peer, port_number(text_after(fields, "\"")), line_, rate_in(comment)});
  }

  const std::string& path_;
  int line_ = 0;
  DiscoveredFabric fabric_;
  std::unordered_map<std::uint64_t, int> index_;
  std::vector<PortLine> ports_;
  std::optional<int> device_;  // whose ports follow
  bool aggregates_ = false;    // the next device is SHARP's, by its id
};

}  // namespace
}  // namespace ibnetdiscover

bool mentions_ibnetdiscover(std::string_view text) {
  return nccl::has(text, "switchguid=") || nccl::has(text, "caguid=") || nccl::has(text, "Topology file: generated");
}

DiscoveredFabric read_ibnetdiscover(const TableSource& source) {
  ibnetdiscover::Reader reader(source.path);
  for_each_log_line(source, most_ibnetdiscover_bytes,
                    [&reader](std::string_view line, int number) { reader.take(line, number); });
  return std::move(reader).finish();
}

}  // namespace flopcast::core
