#pragma once

#include <algorithm>
#include <vector>

#include "tests/models/mlx4/traffic.h"

namespace hcasim::mlx4::test {

// A booted card on a managed fabric. Its port waits in INIT.
struct Subnet : Traffic {
  static constexpr std::uint32_t port_info = 0x15;
  static constexpr std::uint32_t pkey_table = 0x16;

  explicit Subnet(fabric::Topology topology = fabric::Topology::single_switch)
      : Traffic{sim::Scheduler::Mode::skip_idle_cycles, managed(topology)} {
    network.sent().attach([this](const fabric::PacketSent& event) {
      if (event.from == fabric::Lid{1}) sent.push_back(words_of(event.packet.header_bytes()));
    });
  }

  static fabric::Config managed(fabric::Topology topology) {
    fabric::Config cabling = presets::default_fabric();
    cabling.topology = topology;
    cabling.managed = true;
    return cabling;
  }

  // An SMP from LID 2, as Linux hands it to MAD_IFC. Returns its status.
  std::uint32_t smp(std::uint32_t method, std::uint32_t attribute, const Words& data = {},
                    std::uint32_t modifier = 0) {
    Words mad = sparse(256, {{0, 0x01010100 | method}, {16, attribute << 16}, {20, modifier}});
    std::ranges::copy(data, mad.begin() + 16);
    REQUIRE(command(mad_ifc | 4 << 12, 0x00020001, mad) == ok);
    return output(8)[1] >> 16;
  }
  std::uint32_t set(std::uint32_t attribute, const Words& data, std::uint32_t modifier = 0) {
    return smp(2, attribute, data, modifier);
  }
  Words get(std::uint32_t attribute, std::uint32_t modifier = 0) {
    REQUIRE(smp(1, attribute, {}, modifier) == 0);
    const Words mad = output(128);
    return {mad.begin() + 16, mad.end()};
  }

  // LID 1, with the manager at LID 2.
  static Words asking_for(std::uint32_t state) {
    return sparse(64, {{8, 0xfe800000}, {16, 0x00010002}, {32, state << 24}, {48, 0x12}});
  }
  std::uint32_t port_state() { return get(port_info)[8] >> 24 & 0xf; }
  void activate() {
    REQUIRE(set(port_info, asking_for(3)) == 0);
    REQUIRE(set(port_info, asking_for(4)) == 0);
  }

  // Four bytes from the bare port.
  void inject_datagram(fabric::ib::Headers headers) {
    headers.transport = fabric::ib::Transport::ud;
    if (headers.destination == fabric::Lid{}) headers.destination = fabric::Lid{1};
    if (headers.source == fabric::Lid{}) headers.source = fabric::Lid{2};
    remote.queue(fabric::ib::encode(headers, simulation.buffers.take(), 4));
    run();
  }

  std::vector<Words> sent;  // the headers of the card's packets
};

}  // namespace hcasim::mlx4::test
