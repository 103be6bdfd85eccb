#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "driver_shim/checker/rules.h"
#include "models/i40iw/layouts/wqe.h"

// What makes a WQE well formed, whatever was asked for.
namespace hcasim::i40iw::inspection {

// All that the card reads of a send or a receive.
using WqeBytes = std::array<std::uint8_t, std::size_t{max_send_quanta} * quantum_bytes>;

struct HeaderWord : Words<HeaderWord, quantum_bytes> {
  using whole = Quad<std::uint64_t, 24>;
};

// The bits of a header word that are set, and that mean nothing in a program's WQE.
std::uint64_t reserved_in_send(std::uint64_t header, WqeOpcode opcode);
std::uint64_t reserved_in_receive(std::uint64_t header);

std::uint32_t quanta_of_send(const WqeHeader& header);

struct Flaw {
  checker::Rule rule{};
  std::string_view field;
  std::string message;
  std::string expected;
};
std::optional<Flaw> flaw_in_send(const WqeHeader& header, std::uint32_t quantum);
std::optional<Flaw> flaw_in_receive(const WqeHeader& header);

}  // namespace hcasim::i40iw::inspection
