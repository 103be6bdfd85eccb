#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "models/hca/types.h"
#include "models/mellanox/codes.h"
#include "models/mlx4/layouts/contexts.h"
#include "models/mlx4/layouts/cqe.h"
#include "models/mlx4/layouts/hcr.h"
#include "models/mlx4/layouts/wqe.h"

// Between the card's codes and the verbs' names, for the card and its driver alike.
namespace hcasim::mlx4 {

using mellanox::access_of;
using mellanox::code_of;
using mellanox::event_of;
using mellanox::opcode_of;
using mellanox::set_access;
using mellanox::status_of;

QpStateCode code_of(hca::QpState state);
std::optional<hca::QpState> state_of(QpStateCode code);

ServiceCode code_of(hca::Service service);
std::optional<hca::Service> service_of(ServiceCode code);  // MLX carries datagrams

// The command that moves a QP between two states, if there is one.
std::optional<CommandOpcode> transition_command(hca::QpState from, hca::QpState to);

// For messages: "SW2HW_MPT", "windows are bound to the region".
std::string_view name_of(CommandOpcode opcode);
std::string_view describe(CommandStatus status);

// MTU codes run from 1 for 256 bytes to 5 for 4096.
constexpr bool is_mtu_code(std::uint8_t code) { return code >= 1 && code <= 5; }
constexpr std::uint32_t mtu_bytes(std::uint8_t code) { return 128U << code; }
constexpr std::uint8_t mtu_code(std::uint32_t bytes) {
  return static_cast<std::uint8_t>(std::countr_zero(bytes / 128));
}

}  // namespace hcasim::mlx4
