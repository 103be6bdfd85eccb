#include "driver_shim/hosting/tap/structures.h"

#include <infiniband/verbs.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>

#include "driver_shim/hosting/plain_bytes.h"
#include "driver_shim/hosting/uverbs/marshal.h"

namespace hcasim::hosting::tap {
namespace {

using verbs::Key;
using verbs::Opcode;

// Both are more than any card takes. A list may be a ring.
constexpr std::size_t longest_list = 1U << 17;
constexpr int most_sges = 1024;

std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

verbs::SgeList read_sges(const ObservedMemory& memory, const ibv_sge* list, int count) {
  verbs::SgeList sges;
  for (const ibv_sge& sge :
       memory.array<ibv_sge>(address_of(list), std::clamp(count, 0, most_sges))) {
    sges.push_back({sge.addr, sge.length, Key{sge.lkey}});
  }
  return sges;
}

// A program may have put any number there.
template <typename Enumeration>
std::uint32_t number_in(const Enumeration& field) {
  return from_bytes<std::uint32_t>(bytes_of(field));
}

Opcode opcode_of(const ibv_send_wr& wr) {
  switch (number_in(wr.opcode)) {
    case IBV_WR_RDMA_WRITE: return Opcode::rdma_write;
    case IBV_WR_RDMA_WRITE_WITH_IMM: return Opcode::rdma_write_with_imm;
    case IBV_WR_SEND: return Opcode::send;
    case IBV_WR_SEND_WITH_IMM: return Opcode::send_with_imm;
    case IBV_WR_SEND_WITH_INV: return Opcode::send_with_inv;
    case IBV_WR_RDMA_READ: return Opcode::rdma_read;
    case IBV_WR_ATOMIC_CMP_AND_SWP: return Opcode::compare_swap;
    case IBV_WR_ATOMIC_FETCH_AND_ADD: return Opcode::fetch_add;
    case IBV_WR_LOCAL_INV: return Opcode::local_inv;
    case IBV_WR_BIND_MW: return Opcode::bind_mw;
    default: return Opcode::nop;
  }
}

verbs::Bind read_bind(const ObservedMemory& memory, const ibv_send_wr& wr) {
  const ibv_mw_bind_info& info = wr.bind_mw.bind_info;
  const ibv_mw window = memory.object<ibv_mw>(address_of(wr.bind_mw.mw)).value_or(ibv_mw{});
  const ibv_mr region = memory.object<ibv_mr>(address_of(info.mr)).value_or(ibv_mr{});
  const bool is_type_1 = number_in(window.type) == IBV_MW_TYPE_1;
  return {.rkey = Key{wr.bind_mw.rkey},
          .type = is_type_1 ? verbs::WindowType::one : verbs::WindowType::two,
          .region = Key{region.lkey},
          .address = info.addr,
          .length = info.length,
          .access = uverbs::access_of(info.mw_access_flags),
          .zero_based = (info.mw_access_flags & IBV_ACCESS_ZERO_BASED) != 0};
}

void read_operands(const ObservedMemory& memory, const ibv_send_wr& wr,
                   verbs::SendRequest& request) {
  const Opcode opcode = request.opcode;
  if (opcode == Opcode::send_with_imm || opcode == Opcode::rdma_write_with_imm)
    request.immediate = boost::endian::big_to_native(wr.imm_data);
  switch (opcode) {
    case Opcode::rdma_write:
    case Opcode::rdma_write_with_imm:
    case Opcode::rdma_read: request.remote = {wr.wr.rdma.remote_addr, Key{wr.wr.rdma.rkey}}; break;
    case Opcode::compare_swap:
      request.remote = {wr.wr.atomic.remote_addr, Key{wr.wr.atomic.rkey}};
      request.compare = wr.wr.atomic.compare_add;
      request.swap_or_add = wr.wr.atomic.swap;
      break;
    case Opcode::fetch_add:
      request.remote = {wr.wr.atomic.remote_addr, Key{wr.wr.atomic.rkey}};
      request.swap_or_add = wr.wr.atomic.compare_add;
      break;
    case Opcode::send_with_inv:
    case Opcode::local_inv: request.invalidate = Key{wr.invalidate_rkey}; break;
    case Opcode::bind_mw: request.bind = read_bind(memory, wr); break;
    default: break;
  }
}

verbs::SendRequest read_send(const ObservedMemory& memory, const ibv_send_wr& wr) {
  verbs::SendRequest request{.id = wr.wr_id,
                             .opcode = opcode_of(wr),
                             .local = read_sges(memory, wr.sg_list, wr.num_sge),
                             .remote_srq = verbs::Srqn{wr.qp_type.xrc.remote_srqn},
                             .signaled = (wr.send_flags & IBV_SEND_SIGNALED) != 0,
                             .solicited = (wr.send_flags & IBV_SEND_SOLICITED) != 0,
                             .fence = (wr.send_flags & IBV_SEND_FENCE) != 0,
                             .inline_data = (wr.send_flags & IBV_SEND_INLINE) != 0};
  request.ip_checksum = (wr.send_flags & IBV_SEND_IP_CSUM) != 0;
  read_operands(memory, wr, request);
  return request;
}

template <typename Wr, typename Request, typename Convert>
void read_list(const ObservedMemory& memory, std::uint64_t address, std::uint64_t bad,
               RequestList<Request>& list, Convert convert) {
  while (address != 0 && list.requests.size() < longest_list) {
    const std::optional<Wr> wr = memory.object<Wr>(address);
    if (!wr) return;
    if (address == bad && !list.bad_request) list.bad_request = list.requests.size();
    list.requests.push_back(convert(*wr));
    address = address_of(wr->next);
  }
}

}  // namespace

RequestList<verbs::SendRequest> read_sends(const ObservedMemory& memory, std::uint64_t first,
                                           std::uint64_t bad, const AddressHandles* handles) {
  RequestList<verbs::SendRequest> list;
  read_list<ibv_send_wr>(memory, first, bad, list, [&](const ibv_send_wr& wr) {
    verbs::SendRequest request = read_send(memory, wr);
    if (handles == nullptr) return request;
    request.destination = {.qpn = verbs::Qpn{wr.wr.ud.remote_qpn}, .qkey = wr.wr.ud.remote_qkey};
    if (const auto handle = handles->find(address_of(wr.wr.ud.ah)); handle != handles->end()) {
      request.destination.path = handle->second;
    } else {
      list.knows_destinations = false;
    }
    return request;
  });
  return list;
}

RequestList<verbs::ReceiveRequest> read_receives(const ObservedMemory& memory, std::uint64_t first,
                                                 std::uint64_t bad) {
  RequestList<verbs::ReceiveRequest> list;
  read_list<ibv_recv_wr>(memory, first, bad, list, [&](const ibv_recv_wr& wr) {
    return verbs::ReceiveRequest{wr.wr_id, read_sges(memory, wr.sg_list, wr.num_sge)};
  });
  return list;
}

std::vector<verbs::WorkCompletion> read_completions(const ObservedMemory& memory,
                                                    std::uint64_t array, std::size_t count) {
  std::vector<verbs::WorkCompletion> completions;
  for (const ibv_wc& wc : memory.array<ibv_wc>(array, std::min(count, longest_list))) {
    completions.push_back({.id = wc.wr_id,
                           .status = number_in(wc.status),
                           .opcode = number_in(wc.opcode),
                           .vendor_error = wc.vendor_err,
                           .length = wc.byte_len,
                           .immediate = boost::endian::big_to_native(wc.imm_data),
                           .invalidated = wc.invalidated_rkey,
                           .qpn = wc.qp_num,
                           .source_qpn = wc.src_qp,
                           .flags = wc.wc_flags,
                           .pkey_index = wc.pkey_index,
                           .source_lid = wc.slid,
                           .service_level = wc.sl,
                           .path_bits = wc.dlid_path_bits});
  }
  return completions;
}

verbs::WcFields readable_fields(std::uint64_t wc_flags) {
  namespace field = verbs::wc_field;
  verbs::WcFields fields = field::status | field::opcode | field::vendor_error | field::flags;
  const auto add = [&](std::uint64_t flag, verbs::WcFields more) {
    if ((wc_flags & flag) != 0) fields |= more;
  };
  add(IBV_WC_EX_WITH_BYTE_LEN, field::length);
  add(IBV_WC_EX_WITH_IMM, field::immediate | field::invalidated);
  add(IBV_WC_EX_WITH_QP_NUM, field::qpn);
  add(IBV_WC_EX_WITH_SRC_QP, field::source_qpn);
  add(IBV_WC_EX_WITH_SLID, field::source_lid);
  add(IBV_WC_EX_WITH_SL, field::service_level);
  add(IBV_WC_EX_WITH_DLID_PATH_BITS, field::path_bits);
  return fields;
}

verbs::Path read_path(const ObservedMemory& memory, std::uint64_t attributes) {
  const ibv_ah_attr ah = memory.object<ibv_ah_attr>(attributes).value_or(ibv_ah_attr{});
  verbs::Path path{verbs::Lid{ah.dlid}, ah.sl, ah.src_path_bits, ah.static_rate, ah.port_num};
  if (ah.is_global != 0) {
    path.grh = {uverbs::load_gid(ah.grh.dgid.raw), ah.grh.flow_label, ah.grh.sgid_index,
                ah.grh.hop_limit, ah.grh.traffic_class};
  }
  return path;
}

}  // namespace hcasim::hosting::tap
