#include <fmt/format.h>

#include <optional>

#include "models/i40iw/layouts/codes.h"
#include "scenarios/engine/load/read.h"

namespace hcasim::scenarios {
namespace {

using fabric::Mishap;

std::uint64_t read_nth(const Field& fault) {
  return fault["nth"] ? fault["nth"].count<std::uint64_t>(1) : 1;
}

Time read_start(const Field& fault) { return fault["at"] ? fault["at"].time() : Time{}; }
Time read_duration(const Field& fault) { return fault["for"] ? fault["for"].time() : never; }

std::optional<fabric::Lid> read_lid(const Field& node, const Nodes& nodes) {
  if (!node) return std::nullopt;
  return fabric::lid_of_node(raw(nodes.names.find(node)));
}

fabric::PacketFilter read_filter(const Field& fault, const Nodes& nodes) {
  fabric::PacketFilter filter{read_lid(fault["from"], nodes), read_lid(fault["to"], nodes)};
  if (filter.from && filter.from == filter.to) fault["to"].fail("no packet goes to its own sender");
  if (const Field packet = fault["packet"]) filter.kind = packet.choice<fabric::PacketKind>();
  return filter;
}

fabric::Fault read_mishap(const Field& fault, Mishap mishap, const Nodes& nodes) {
  const fabric::PacketFilter filter = read_filter(fault, nodes);
  const Time delay = mishap == Mishap::delay ? fault["by"].time() : Time{};
  if (const Field rate = fault["rate"]) {
    if (fault["nth"]) rate.fail_at_key("a fault has either 'nth' or 'rate', not both");
    return fabric::RandomFault{mishap, filter, rate.fraction(), delay};
  }
  return fabric::NthPacketFault{mishap, filter, read_nth(fault), delay};
}

fabric::Fault read_loss(const Field& fault, const Nodes& nodes) {
  return fabric::RandomFault{Mishap::drop, read_filter(fault, nodes), fault["rate"].fraction()};
}

fabric::Fault read_link_down(const Field& fault, const Nodes& nodes) {
  return fabric::LinkDownFault{read_lid(fault["node"], nodes), read_start(fault),
                               read_duration(fault)};
}

// The X722's CQE has codes for only some statuses.
bool can_report(const presets::Preset& card, hca::Status status) {
  return card.family != presets::Family::i40iw ||
         i40iw::status_of(i40iw::flush_code_of(status)) == status;
}

hca::Fault read_fail_request(const Field& fault, const Nodes& nodes) {
  hca::WorkRequestFault failure{.nth = read_nth(fault)};
  if (const Field queue = fault["queue"]; queue && queue.choose({"send", "recv"}) == 1) {
    failure.queue = hca::WorkQueue::receive;
  }
  if (const Field status = fault["status"]) {
    failure.status = status.choice<hca::Status>("ibv_wc_");
    if (failure.status == hca::Status::success) status.fail("a failure needs an error status");
    const NodeIndex node = nodes.names.find(fault["node"]);
    nodes.require(can_report(*nodes[node].preset, failure.status), node,
                  fmt::format("the status {}: it has no code for it", sim::name_of(failure.status)),
                  status);
  }
  return failure;
}

hca::Fault read_card_fault(const Field& fault, const Nodes& nodes) {
  if (fault.key() == "fail_request") return read_fail_request(fault, nodes);
  if (fault.key() == "port_down") {
    return hca::PortDownFault{read_start(fault), read_duration(fault)};
  }
  return hca::FatalFault{read_start(fault)};
}

hosting::VerbFault read_fail_verb(const Field& fault) {
  hosting::VerbFault failure{.nth = read_nth(fault)};
  if (const Field verb = fault["verb"]) failure.verb = verb.choice<hosting::Verb>("ibv_");
  if (const Field error = fault["error"]) {
    failure.error = error.choice<verbs::Errno>();
    if (failure.error == verbs::Errno::ok) error.fail("a failure needs an error");
  }
  return failure;
}

NodeSpec& victim_of(const Field& fault, Nodes& nodes) {
  return nodes.specs[raw(nodes.names.find(fault["node"]))];
}

}  // namespace

std::vector<fabric::Fault> read_faults(const Field& section, Nodes& nodes, Driven driven) {
  std::vector<fabric::Fault> faults;
  if (!section) return faults;
  for (const Field& item : section.items()) {
    const Field fault = item.only_entry("fault", grammar::names_of(grammar::faults()));
    fault.allow(grammar::find(grammar::faults(), fault.key()).key_names());
    if (const auto mishap = sim::named<Mishap>(fault.key())) {
      faults.push_back(read_mishap(fault, *mishap, nodes));
    } else if (fault.key() == "loss") {
      faults.push_back(read_loss(fault, nodes));
    } else if (fault.key() == "link_down") {
      faults.push_back(read_link_down(fault, nodes));
    } else if (fault.key() != "fail_verb") {
      const hca::Fault read = read_card_fault(fault, nodes);
      victim_of(fault, nodes).card_faults.push_back(read);
    } else if (driven == Driven::by_programs) {
      const hosting::VerbFault read = read_fail_verb(fault);
      victim_of(fault, nodes).verb_faults.push_back(read);
    } else {
      fault.fail_at_key(
          "'fail_verb' is for hcasim exec: scripts and workloads make their objects before faults "
          "begin");
    }
  }
  return faults;
}

}  // namespace hcasim::scenarios
