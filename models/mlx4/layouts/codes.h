#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "models/hca/types.h"
#include "models/mlx4/layouts/contexts.h"
#include "models/mlx4/layouts/cqe.h"
#include "models/mlx4/layouts/hcr.h"
#include "models/mlx4/layouts/wqe.h"

// Between the card's codes and the verbs' names, for the card and its driver alike.
namespace hcasim::mlx4 {

WqeOpcode code_of(hca::Opcode opcode);
std::optional<hca::Opcode> opcode_of(WqeOpcode code);

Syndrome code_of(hca::Status failure);
hca::Status status_of(Syndrome syndrome);

QpStateCode code_of(hca::QpState state);
std::optional<hca::QpState> state_of(QpStateCode code);

ServiceCode code_of(hca::Service service);
std::optional<hca::Service> service_of(ServiceCode code);  // MLX carries datagrams

EventCode code_of(hca::EventType type);
std::optional<hca::EventType> event_of(EventCode code);
// The same, but a port change needs its subtype.
std::optional<hca::EventType> event_of(const Eqe& eqe);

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

// The rights in an MptEntry, QpContext, BindSegment or FastRegisterSegment: those it has bits for.
template <typename L>
hca::Access access_of(const L& layout) {
  using hca::Access;
  Access rights = only_if(layout.template get<typename L::remote_read>(), Access::remote_read) |
                  only_if(layout.template get<typename L::remote_write>(), Access::remote_write) |
                  only_if(layout.template get<typename L::remote_atomic>(), Access::remote_atomic);
  if constexpr (requires { typename L::local_write; }) {
    rights = rights | only_if(layout.template get<typename L::local_write>(), Access::local_write);
  }
  if constexpr (requires { typename L::bind; }) {
    rights = rights | only_if(layout.template get<typename L::bind>(), Access::mw_bind);
  }
  return rights;
}

// Also allows local reads, where there is a bit for them.
template <typename L>
void set_access(L& layout, hca::Access rights) {
  using hca::Access;
  layout.template set<typename L::remote_read>(allows(rights, Access::remote_read));
  layout.template set<typename L::remote_write>(allows(rights, Access::remote_write));
  layout.template set<typename L::remote_atomic>(allows(rights, Access::remote_atomic));
  if constexpr (requires { typename L::local_write; }) {
    layout.template set<typename L::local_read>(true);
    layout.template set<typename L::local_write>(allows(rights, Access::local_write));
  }
  if constexpr (requires { typename L::bind; }) {
    layout.template set<typename L::bind>(allows(rights, Access::mw_bind));
  }
}

}  // namespace hcasim::mlx4
