#pragma once

#include <optional>

#include "models/hca/descriptors.h"
#include "models/mellanox/reports.h"
#include "models/mellanox/segments.h"

// Between the codes that both families use and the verbs' names.
namespace hcasim::mellanox {

WqeOpcode code_of(hca::Opcode opcode);
std::optional<hca::Opcode> opcode_of(WqeOpcode code);

Syndrome code_of(hca::Status failure);
hca::Status status_of(Syndrome syndrome);

EventCode code_of(hca::EventType type);
std::optional<hca::EventType> event_of(EventCode code);
// The same, but a port change needs its subtype.
std::optional<hca::EventType> event_of(const Eqe& eqe);
// With its owner bit clear.
Eqe eqe_of(const hca::Event& event);

// The rights in an MPT entry, a QP context or a segment: those it has bits for.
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

}  // namespace hcasim::mellanox
