#include "scenarios/engine/idle_faults.h"

#include <fmt/format.h>

#include <utility>

#include "models/hca/engine.h"
#include "scenarios/engine/system.h"
#include "sim/units.h"

namespace hcasim::scenarios {
namespace {

std::string how_few(std::uint64_t count, std::string_view noun) {
  if (count == 0) return fmt::format("no {}", noun);
  return fmt::format("only {} {}{}", count, noun, count == 1 ? "" : "s");
}

struct IdleFaults {
  void check(const fabric::Fault& fault, std::size_t index) {
    if (const auto* outage = std::get_if<fabric::LinkDownFault>(&fault))
      check_time("link_down", outage->at);
    const auto* counted = std::get_if<fabric::NthPacketFault>(&fault);
    if (counted == nullptr) return;
    const std::uint64_t matched = system.network().packets_matched(index);
    if (matched >= counted->nth) return;
    add(sim::name_of(counted->mishap), fmt::format("with nth {}", counted->nth),
        how_few(matched, "packet") + " matched its filter");
  }

  void check(const hca::Fault& fault, const Node& node) {
    if (const auto* outage = std::get_if<hca::PortDownFault>(&fault))
      check_time("port_down", outage->at);
    if (const auto* fatal = std::get_if<hca::FatalFault>(&fault))
      check_time("device_fatal", fatal->at);
    const auto* counted = std::get_if<hca::WorkRequestFault>(&fault);
    if (counted == nullptr) return;
    const std::uint64_t taken = node.engine().requests_taken(counted->queue);
    if (taken >= counted->nth) return;
    const bool is_send = counted->queue == hca::WorkQueue::send;
    add("fail_request", fmt::format("with nth {}", counted->nth),
        fmt::format("the card of {} took {}", node.name(),
                    how_few(taken, is_send ? "send request" : "receive")));
  }

  void check_time(std::string_view fault, Time at) {
    if (at > system.time_since_setup())
      add(fault, "at " + sim::format_time(at), "the run ended first");
  }

  void add(std::string_view fault, const std::string& when, const std::string& reason) {
    notes.push_back(fmt::format("The fault '{}' {} never struck: {}.", fault, when, reason));
  }

  System& system;
  std::vector<std::string> notes;
};

}  // namespace

std::vector<std::string> describe_idle_faults(System& system) {
  const Scenario& scenario = system.scenario();
  IdleFaults idle{system};
  for (std::size_t index = 0; index < scenario.faults.size(); ++index)
    idle.check(scenario.faults[index], index);
  for (std::uint32_t index = 0; index < scenario.nodes.size(); ++index) {
    for (const hca::Fault& fault : scenario.nodes[index].card_faults)
      idle.check(fault, system.node(NodeIndex{index}));
  }
  return std::move(idle.notes);
}

}  // namespace hcasim::scenarios
