#pragma once

#include <catch2/catch.hpp>

#include "tests/models/mlx4/rig.h"

namespace hcasim::mlx4::test {

// A booted card, with a buffer to receive into and short ways to send.
struct Traffic : Rig {
  static constexpr std::uint32_t signalled = 0xc;

  explicit Traffic(sim::Scheduler::Mode mode = sim::Scheduler::Mode::skip_idle_cycles,
                   const fabric::Config& cabling = presets::default_fabric())
      : Rig{presets::connectx3().config(), mode, cabling} {
    boot();
  }

  // Of 256 bytes, at that place in the buffer.
  Words segment(std::uint32_t place = 0) const {
    return {0x100, dma_key, high(buffer), low(buffer) + 0x100 * place};
  }
  void receive(Qp& qp, std::uint32_t place = 0) {
    Words wqe = segment(place);
    wqe.insert(wqe.end(), {0, 0x100, 0, 0});
    post_receive(qp, wqe);
  }
  std::uint32_t word_at(std::uint32_t offset) { return peek(buffer + offset, 4)[0]; }

  void post(Qp& qp, const Words& wqe) {
    write_send(qp, wqe);
    ring(qp);
    run();
  }
  void send(Qp& qp, std::uint32_t payload, std::uint32_t flags = 0) {
    post(qp, {0x0a, 2, flags, 0, 0x80000004, payload, 0, 0});
  }
  // The card's answer to a NOP.
  void complete(Qp& qp) { post(qp, {0, 1, signalled, 0}); }

  // The type and the subject of each EQE so far.
  Words events() {
    Words found;
    for (std::uint32_t index = 0; eqe(index).back() == 0; ++index) {
      found.insert(found.end(), {eqe(index)[0] >> 16, eqe(index)[1]});
    }
    return found;
  }
  std::uint32_t state_of(const Qp& qp) { return query(query_qp, qp.number, 12)[2] >> 28; }
  static bool is_unwritten(const Words& entry) { return entry.back() == 0x80; }

  std::uint64_t buffer = allocate(4096);
};

}  // namespace hcasim::mlx4::test
