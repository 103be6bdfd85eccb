#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/load/card_room.h"
#include "scenarios/engine/load/read.h"
#include "scenarios/engine/load/traffic_needs.h"
#include "sim/units.h"

namespace hcasim::scenarios {
namespace {

constexpr std::uint32_t atomic_size = 8;

class TrafficReader {
 public:
  TrafficReader(const Field& section, const Nodes& nodes, const fabric::Config& fabric)
      : section_{section}, nodes_{nodes}, fabric_{fabric} {}

  TrafficSettings read() {
    read_ends();
    read_operation();
    read_size();
    read_qps();
    read_depths();
    read_regions();
    read_length();
    check_needs();
    return traffic_;
  }

 private:
  // What to lower when there is too much of something.
  struct Remedy {
    std::string_view blamed_key;
    std::string_view keys;
  };

  template <typename Enum>
  void read_choice(std::string_view key, Enum& value) const {
    if (const Field field = section_[key]) value = field.choice<Enum>();
  }

  template <typename T>
  void read_count(std::string_view key, T& value, std::uint64_t max) const {
    if (const Field field = section_[key]) value = field.count<T>(1, static_cast<T>(max));
  }

  template <typename T>
  T least_of_cards(T presets::Abilities::*limit) const {
    T least = std::numeric_limits<T>::max();
    for (const auto& [node, peers] : peers_) least = std::min(least, nodes_.abilities(node).*limit);
    return least;
  }

  void read_ends() {
    read_choice("pattern", traffic_.pattern);
    const Field to = section_["to"];
    const bool incast = traffic_.pattern == TrafficPattern::incast;
    traffic_.from = nodes_.members(section_["from"]);
    traffic_.to = to || incast ? nodes_.members(to) : traffic_.from;
    if (incast && traffic_.to.size() > 1) {
      to.fail(fmt::format("an incast goes to one node, not {}", traffic_.to.size()));
    }
    if (traffic_.pattern == TrafficPattern::permutation &&
        traffic_.from.size() != traffic_.to.size()) {
      to.fail(fmt::format("a permutation needs as many nodes as 'from' has, {}, not {}",
                          traffic_.from.size(), traffic_.to.size()));
    }
    if (traffic_.to.size() == 1) std::erase(traffic_.from, traffic_.to.front());
    if (traffic_.from.empty() && !to) {
      section_["from"].fail("one node has nobody to send to: name more, or give 'to'");
    }
    if (traffic_.from.empty()) to.fail("name a node other than the one that 'from' names");
    count_peers();
  }

  void count_peers() {
    const std::set<NodeIndex> from{traffic_.from.begin(), traffic_.from.end()};
    const std::set<NodeIndex> to{traffic_.to.begin(), traffic_.to.end()};
    const bool one_each = traffic_.pattern == TrafficPattern::permutation;
    for (const NodeIndex node : from) {
      peers_[node].responders = one_each ? 1 : to.size() - to.count(node);
    }
    for (const NodeIndex node : to) {
      peers_[node].requesters = one_each ? 1 : from.size() - from.count(node);
    }
  }

  void read_operation() {
    using enum TrafficOperation;
    read_choice("operation", traffic_.operation);
    read_choice("transport", traffic_.transport);
    const TrafficOperation operation = traffic_.operation;
    const Field transport = section_["transport"];
    if (traffic_.transport == TrafficTransport::ud && operation != send) {
      transport.fail("UD carries only sends");
    }
    if (traffic_.transport == TrafficTransport::uc && operation != send && operation != write) {
      transport.fail("UC carries only sends and writes");
    }
    for (const auto& [node, peers] : peers_) {
      const presets::Abilities& card = nodes_.abilities(node);
      nodes_.require(operation != atomic || card.atomics, node, "atomics", section_["operation"]);
      nodes_.require(traffic_.transport == TrafficTransport::rc || !card.is_iwarp(), node,
                     "unreliable transports", transport);
    }
  }

  void read_size() {
    const bool is_atomic = traffic_.operation == TrafficOperation::atomic;
    const bool is_datagram = traffic_.transport == TrafficTransport::ud;
    if (is_atomic) traffic_.size = atomic_size;
    if (is_datagram) traffic_.size = fabric_.mtu;
    if (const Field size = section_["size"]) {
      traffic_.size = static_cast<std::uint32_t>(
          size.size<std::uint64_t>(0, least_of_cards(&presets::Abilities::max_message_bytes)));
      if (is_atomic && traffic_.size != atomic_size) {
        size.fail("an atomic operation is always 8 bytes");
      }
      if (is_datagram && traffic_.size > fabric_.mtu) {
        size.fail(fmt::format("a datagram must fit the MTU of {}", fabric_.mtu));
      }
    }
    read_inline();
  }

  void read_inline() {
    const Field field = section_["inline"];
    traffic_.inline_data = field.flag_or(false);
    if (!traffic_.inline_data) return;
    if (fetches()) field.fail("only sends and writes go inline");
    for (const NodeIndex node : traffic_.from) {
      const std::uint32_t most = nodes_.abilities(node).max_inline_bytes;
      if (traffic_.size <= most) continue;
      nodes_.require(false, node, fmt::format("{} B inline; its limit is {}", traffic_.size, most),
                     field);
    }
  }

  void read_qps() {
    read_count("qps", traffic_.qps, limits::flows);
    read_count("threads", traffic_.threads, limits::threads);
    read_choice("qp_choice", traffic_.qp_choice);
    std::uint64_t flows = 0;
    for (const auto& [node, peers] : peers_) {
      const std::uint64_t own = peers.responders * traffic_.qps;
      flows += own;
      if (own > 0 && own < traffic_.threads) {
        section_["threads"].fail(
            fmt::format("each thread needs a QP, and node {} has {}: raise 'qps'",
                        quote(nodes_[node].name), own));
      }
      require_room(node, own + peers.requesters * traffic_.qps,
                   nodes_.abilities(node).max_queue_pairs, "queue pairs", {"qps", "'qps'"});
    }
    require_within(flows, limits::flows, "pairs of QPs", {"qps", "'qps'"});
  }

  void read_depths() {
    const std::uint32_t deepest = least_of_cards(&presets::Abilities::max_queue_depth);
    read_count("depth", traffic_.depth, deepest);
    traffic_.window = std::max(traffic_.window, traffic_.depth);
    read_count("window", traffic_.window, limits::window);
    std::uint32_t longest_burst = std::min(traffic_.depth, traffic_.window);
    traffic_.rx_depth = std::min(2 * traffic_.depth, deepest);
    read_count("rx_depth", traffic_.rx_depth, deepest);
    if (traffic_.operation == TrafficOperation::send) {
      longest_burst = std::min(longest_burst, traffic_.rx_depth);
    }
    read_count("post_list", traffic_.post_list, longest_burst);
    read_count("signal_every", traffic_.signal_every, longest_burst);
    check_buffers();
  }

  // A thread's sinks, or its receives, lie in one region.
  void check_buffers() const {
    for (const auto& [node, peers] : peers_) {
      const auto flows_of_thread = [this](std::uint64_t peer_count) {
        return divide_up(peer_count * traffic_.qps, traffic_.threads);
      };
      std::uint64_t buffers = 0;
      if (fetches()) {
        buffers = std::min<std::uint64_t>(traffic_.window,
                                          flows_of_thread(peers.responders) * traffic_.depth);
      } else if (traffic_.operation == TrafficOperation::send) {
        buffers = flows_of_thread(peers.requesters) * traffic_.rx_depth;
      }
      if (buffers * traffic_.size <= limits::region_bytes) continue;
      section_["size"].fail(fmt::format(
          "a thread of node {} would need {} buffers of {}, more than the limit of {}: lower '{}'",
          quote(nodes_[node].name), buffers, sim::format_size(traffic_.size),
          sim::format_size(limits::region_bytes), fetches() ? "window" : "rx_depth"));
    }
  }

  void read_regions() {
    const std::uint64_t least_bytes = std::max(traffic_.size, 1U);
    traffic_.region_size = round_up<std::uint64_t>(least_bytes, 4 * KiB);
    if (const Field size = section_["region_size"]) {
      traffic_.region_size = size.size<std::uint64_t>(least_bytes, limits::region_bytes);
    }
    read_count("regions", traffic_.regions, limits::regions);
    require_within(traffic_.regions * traffic_.to.size(), limits::regions, "regions",
                   {"regions", "'regions'"});
  }

  void read_length() {
    const std::uint64_t most = limits::operations / traffic_.from.size();
    read_count("messages", traffic_.messages, most);
    if (const Field field = section_["warmup"])
      traffic_.warmup = field.count<std::uint64_t>(0, most);
  }

  void check_needs() const {
    TrafficNeeds total;
    for (const auto& [node, peers] : peers_) {
      const TrafficNeeds needs = traffic_needs(traffic_, peers);
      const presets::Preset& card = *nodes_[node].preset;
      require_room(node, needs.keys, max_workload_keys(card),
                   peers.responders > 0 ? "keys, with its threads' own" : "keys",
                   {"regions", "'regions'"});
      require_room(node, needs.receive_cq_entries, queue_limits(card).max_cqe,
                   "entries in a thread's CQ", {"rx_depth", "'rx_depth' or 'qps'"});
      require_room(node, needs.pages(), max_mapped_pages(card), "mapped pages", fewer_pages(needs));
      total.region_pages += needs.region_pages;
      total.buffer_pages += needs.buffer_pages;
      total.queue_pages += needs.queue_pages;
    }
    require_within(total.pages(), limits::pages, "mapped pages", fewer_pages(total));
  }

  Remedy fewer_pages(const TrafficNeeds& needs) const {
    const bool sends = traffic_.operation == TrafficOperation::send;
    if (needs.region_pages >= std::max(needs.buffer_pages, needs.queue_pages)) {
      return {"regions", "'regions' or 'region_size'"};
    }
    if (needs.queue_pages > needs.buffer_pages) {
      return {"qps", sends ? "'qps', 'depth' or 'rx_depth'" : "'qps' or 'depth'"};
    }
    if (sends) return {"size", "'size', 'qps' or 'rx_depth'"};
    return {"size", fetches() ? "'size', 'threads' or 'window'" : "'size' or 'threads'"};
  }

  bool fetches() const {
    return traffic_.operation == TrafficOperation::read ||
           traffic_.operation == TrafficOperation::atomic;
  }

  void require_room(NodeIndex node, std::uint64_t count, std::uint64_t most,
                    std::string_view things, Remedy remedy) const {
    if (count <= most) return;
    nodes_.require(
        false, node,
        fmt::format("{} {}; its limit is {}: lower {}", count, things, most, remedy.keys),
        section_[remedy.blamed_key]);
  }

  void require_within(std::uint64_t count, std::uint64_t most, std::string_view things,
                      Remedy remedy) const {
    if (count <= most) return;
    section_[remedy.blamed_key].fail(fmt::format(
        "{} {} in all are more than the limit of {}: lower {}", count, things, most, remedy.keys));
  }

  const Field& section_;
  const Nodes& nodes_;
  const fabric::Config& fabric_;
  TrafficSettings traffic_;
  std::map<NodeIndex, TrafficPeers> peers_;
};

}  // namespace

TrafficSettings read_traffic(const Field& section, const Nodes& nodes,
                             const Scenario& surroundings) {
  TrafficSettings traffic = TrafficReader{section, nodes, surroundings.fabric}.read();
  const bool has_faults =
      !surroundings.faults.empty() || std::ranges::any_of(nodes.specs, [](const NodeSpec& node) {
        return !node.card_faults.empty();
      });
  if (has_faults && traffic.transport != TrafficTransport::rc) {
    section["transport"].fail("only RC recovers from faults, and all data is verified");
  }
  return traffic;
}

}  // namespace hcasim::scenarios
