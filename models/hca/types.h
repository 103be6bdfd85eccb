#pragma once

#include <cstdint>

#include "fabric/config.h"
#include "sim/bytes.h"
#include "sim/names.h"
#include "sim/span.h"

// The nouns of the verbs, shared by the cards and the software that drives them.
namespace hcasim::hca {

using fabric::Lid;
enum class Qpn : std::uint32_t {};
enum class Cqn : std::uint32_t {};
enum class Eqn : std::uint32_t {};
enum class Srqn : std::uint32_t {};
enum class Xrcd : std::uint16_t {};
enum class Pd : std::uint32_t {};

// The card and its provider both count a QP's send WQEs from 0, so each can name a request for
// observers without anything but descriptors crossing between them.
constexpr sim::WorkId work_id(Lid lid, Qpn qpn, std::uint32_t wqe_counter) {
  return sim::WorkId{std::uint64_t{raw(lid)} << 48 | std::uint64_t{raw(qpn)} << 24 |
                     (wqe_counter & 0xffffff)};
}

// An lkey or rkey: a 24-bit index, then an 8-bit tag.
enum class Key : std::uint32_t {};
constexpr std::uint8_t tag_of(Key key) { return static_cast<std::uint8_t>(raw(key)); }
constexpr Key with_tag(Key key, std::uint8_t tag) { return Key{(raw(key) & ~0xffU) | tag}; }
constexpr Key with_next_tag(Key key) {
  return with_tag(key, static_cast<std::uint8_t>(tag_of(key) + 1));
}

// A set of rights, numbered as in the verbs. Local reads are always allowed.
enum class Access : std::uint8_t {
  none = 0,
  local_write = 1,
  remote_write = 2,
  remote_read = 4,
  remote_atomic = 8,
  mw_bind = 16,
};
sim::Names<Access> names(Access);
constexpr Access operator|(Access a, Access b) { return static_cast<Access>(raw(a) | raw(b)); }
constexpr Access operator&(Access a, Access b) { return static_cast<Access>(raw(a) & raw(b)); }
constexpr Access only_if(bool condition, Access rights) {
  return condition ? rights : Access::none;
}
constexpr bool allows(Access rights, Access needed) { return (rights & needed) == needed; }
inline constexpr Access remote_rights =
    Access::remote_write | Access::remote_read | Access::remote_atomic;

// A peer may be allowed to change memory only if its owner may.
constexpr bool needs_local_write(Access rights) {
  return (rights & (Access::remote_write | Access::remote_atomic)) != Access::none;
}

enum class WindowType : std::uint8_t { one = 1, two = 2 };

enum class Service : std::uint8_t { rc, uc, ud, xrc };
constexpr bool is_reliable(Service service) {
  return service == Service::rc || service == Service::xrc;
}

enum class QpState : std::uint8_t { reset, init, rtr, rts, sqd, sq_error, error };
sim::Names<QpState> names(QpState);

// What a send work request asks for.
enum class Opcode : std::uint8_t {
  nop,
  send,
  send_with_imm,
  send_with_inv,
  rdma_write,
  rdma_write_with_imm,
  rdma_read,
  compare_swap,
  fetch_add,
  bind_mw,
  fast_reg,
  local_inv,
  rdma_read_with_inv,  // iWARP only: the key of its sink is invalidated before it completes
};
sim::Names<Opcode> names(Opcode);

constexpr bool is_atomic(Opcode opcode) {
  return opcode == Opcode::compare_swap || opcode == Opcode::fetch_add;
}
constexpr bool is_read(Opcode opcode) {
  return opcode == Opcode::rdma_read || opcode == Opcode::rdma_read_with_inv;
}
// These bring data back, and count against the limit of outstanding reads.
constexpr bool is_read_or_atomic(Opcode opcode) { return is_read(opcode) || is_atomic(opcode); }
constexpr bool is_key_operation(Opcode opcode) {
  return opcode == Opcode::bind_mw || opcode == Opcode::fast_reg || opcode == Opcode::local_inv;
}

// What a work completion reports as done.
enum class CompletionOpcode : std::uint8_t {
  send,
  rdma_write,
  rdma_read,
  compare_swap,
  fetch_add,
  bind_mw,
  local_inv,
  fast_reg,
  recv,
  recv_rdma_with_imm,
};
sim::Names<CompletionOpcode> names(CompletionOpcode);

// Named as in the verbs, less the IBV_WC_ prefix.
enum class Status : std::uint8_t {
  success,
  loc_len_err,
  loc_qp_op_err,
  loc_prot_err,
  wr_flush_err,
  mw_bind_err,
  bad_resp_err,
  loc_access_err,
  rem_inv_req_err,
  rem_access_err,
  rem_op_err,
  retry_exc_err,
  rnr_retry_exc_err,
  rem_abort_err,
  general_err,
};
sim::Names<Status> names(Status);

// Asynchronous events, named as in the verbs less the IBV_EVENT_ prefix.
enum class EventType : std::uint8_t {
  cq_err,
  qp_fatal,
  qp_req_err,
  qp_access_err,
  comm_est,
  sq_drained,
  qp_last_wqe_reached,
  srq_err,
  srq_limit_reached,
  port_err,
  port_active,
  device_fatal,
};
sim::Names<EventType> names(EventType);

}  // namespace hcasim::hca
