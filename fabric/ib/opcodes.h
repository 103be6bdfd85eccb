#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "sim/bytes.h"

namespace hcasim::fabric::ib {

// The values are an opcode's top three bits.
enum class Transport : std::uint8_t { rc = 0, uc = 1, ud = 3, xrc = 5 };

enum class Operation : std::uint8_t {
  send,
  write,
  read_request,
  read_response,
  ack,
  atomic_ack,
  compare_swap,
  fetch_add
};

// A packet's place in its message.
enum class Position : std::uint8_t { first, middle, last, only };

// What the last packet of a message may carry besides.
enum class Extra : std::uint8_t { none, immediate, invalidate };

constexpr bool starts_message(Position position) {
  return position == Position::first || position == Position::only;
}
constexpr bool ends_message(Position position) {
  return position == Position::last || position == Position::only;
}
constexpr Position position_of(bool starts, bool ends) {
  if (starts) return ends ? Position::only : Position::first;
  return ends ? Position::last : Position::middle;
}

constexpr bool is_response(Operation operation) {
  return operation == Operation::read_response || operation == Operation::ack ||
         operation == Operation::atomic_ack;
}
constexpr bool is_atomic(Operation operation) {
  return operation == Operation::compare_swap || operation == Operation::fetch_add;
}

// What an opcode means, and so which headers follow the BTH.
struct OpcodeInfo {
  constexpr bool has_deth() const { return transport == Transport::ud; }
  constexpr bool has_xrceth() const {
    return transport == Transport::xrc && !is_response(operation);
  }
  constexpr bool has_reth() const {
    return operation == Operation::read_request ||
           (operation == Operation::write && starts_message(position));
  }
  constexpr bool has_atomiceth() const { return is_atomic(operation); }
  constexpr bool has_aeth() const { return is_response(operation) && position != Position::middle; }
  constexpr bool has_atomicacketh() const { return operation == Operation::atomic_ack; }
  constexpr bool has_immdt() const { return extra == Extra::immediate; }
  constexpr bool has_ieth() const { return extra == Extra::invalidate; }
  constexpr bool has_payload() const {
    return operation == Operation::send || operation == Operation::write ||
           operation == Operation::read_response;
  }
  constexpr bool operator==(const OpcodeInfo&) const = default;

  Transport transport = Transport::rc;
  Operation operation = Operation::send;
  Position position = Position::only;
  Extra extra = Extra::none;
};

namespace detail {

// An opcode's low five bits mean the same in every transport that has them.
struct OpcodeRow {
  std::uint8_t code;
  Operation operation;
  Position position;
  Extra extra = Extra::none;
};

inline constexpr auto opcode_rows = std::to_array<OpcodeRow>({
    {0x00, Operation::send, Position::first},
    {0x01, Operation::send, Position::middle},
    {0x02, Operation::send, Position::last},
    {0x03, Operation::send, Position::last, Extra::immediate},
    {0x04, Operation::send, Position::only},
    {0x05, Operation::send, Position::only, Extra::immediate},
    {0x06, Operation::write, Position::first},
    {0x07, Operation::write, Position::middle},
    {0x08, Operation::write, Position::last},
    {0x09, Operation::write, Position::last, Extra::immediate},
    {0x0a, Operation::write, Position::only},
    {0x0b, Operation::write, Position::only, Extra::immediate},
    {0x0c, Operation::read_request, Position::only},
    {0x0d, Operation::read_response, Position::first},
    {0x0e, Operation::read_response, Position::middle},
    {0x0f, Operation::read_response, Position::last},
    {0x10, Operation::read_response, Position::only},
    {0x11, Operation::ack, Position::only},
    {0x12, Operation::atomic_ack, Position::only},
    {0x13, Operation::compare_swap, Position::only},
    {0x14, Operation::fetch_add, Position::only},
    {0x16, Operation::send, Position::last, Extra::invalidate},
    {0x17, Operation::send, Position::only, Extra::invalidate},
});

constexpr bool offers(Transport transport, const OpcodeRow& row) {
  if (transport == Transport::rc || transport == Transport::xrc) return true;
  if (row.extra == Extra::invalidate) return false;
  if (transport == Transport::ud) {
    return row.operation == Operation::send && row.position == Position::only;
  }
  return row.operation == Operation::send || row.operation == Operation::write;
}

constexpr std::size_t index_of(OpcodeInfo info) {
  return ((raw(info.transport) * 8U + raw(info.operation)) * 4 + raw(info.position)) * 4 +
         raw(info.extra);
}

struct OpcodeTables {
  constexpr OpcodeTables() {
    for (const Transport transport :
         {Transport::rc, Transport::uc, Transport::ud, Transport::xrc}) {
      for (const OpcodeRow& row : opcode_rows) {
        if (!offers(transport, row)) continue;
        const OpcodeInfo info{transport, row.operation, row.position, row.extra};
        const auto opcode = static_cast<std::uint8_t>(raw(transport) << 5 | row.code);
        meanings[opcode] = info;
        opcodes[index_of(info)] = opcode;
      }
    }
  }

  std::array<std::optional<OpcodeInfo>, 256> meanings{};
  std::array<std::optional<std::uint8_t>, 1024> opcodes{};
};

inline constexpr OpcodeTables opcode_tables;

}  // namespace detail

// Nothing if the opcode is reserved, or of another transport.
constexpr std::optional<OpcodeInfo> describe(std::uint8_t opcode) {
  return detail::opcode_tables.meanings[opcode];
}

// Nothing if there is no such packet.
constexpr std::optional<std::uint8_t> opcode_for(OpcodeInfo info) {
  return detail::opcode_tables.opcodes[detail::index_of(info)];
}

}  // namespace hcasim::fabric::ib
