#include "models/mlx4/formats.h"

#include <algorithm>

#include "models/mellanox/segment_reader.h"
#include "models/mlx4/key_codec.h"
#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/registers.h"
#include "models/mlx4/wqe_decoder.h"

namespace hcasim::mlx4 {
namespace {

using hca::Opcode;

constexpr bool is_memory_extension(Opcode opcode) {
  return opcode == Opcode::send_with_inv || opcode == Opcode::fast_reg ||
         opcode == Opcode::local_inv;
}

ErrorCqe error_cqe(const hca::Completion& completion) {
  ErrorCqe cqe;
  cqe.set<ErrorCqe::qpn>(completion.qpn);
  if (completion.xrc_srq) cqe.set<ErrorCqe::xrc_srqn>(*completion.xrc_srq);
  cqe.set<ErrorCqe::wqe_counter>(static_cast<std::uint16_t>(completion.wqe_index));
  cqe.set<ErrorCqe::syndrome>(code_of(completion.status));
  cqe.set<ErrorCqe::is_send>(completion.is_send);
  cqe.set<ErrorCqe::opcode>(Cqe::error_opcode);
  return cqe;
}

ReceiveOpcode receive_opcode(Opcode opcode) {
  switch (opcode) {
    case Opcode::rdma_write_with_imm: return ReceiveOpcode::rdma_write_with_imm;
    case Opcode::send_with_imm: return ReceiveOpcode::send_with_imm;
    case Opcode::send_with_inv: return ReceiveOpcode::send_with_inv;
    default: return ReceiveOpcode::send;
  }
}

void describe_receive(const hca::Completion& completion, Cqe& cqe) {
  const ReceiveOpcode opcode = receive_opcode(completion.opcode);
  cqe.set<Cqe::receive_opcode>(opcode);
  if (opcode == ReceiveOpcode::send_with_inv) {
    cqe.set<Cqe::invalidated_key>(completion.invalidated);
  } else if (opcode == ReceiveOpcode::send) {
    cqe.set<Cqe::pkey_index>(completion.source.pkey_index);
  } else {
    cqe.set<Cqe::immediate>(completion.immediate);
  }
  cqe.set<Cqe::grh>(completion.source.has_grh);
  cqe.set<Cqe::source_qpn>(completion.source.qpn);
  if (completion.xrc_srq) cqe.set<Cqe::xrc_srqn>(*completion.xrc_srq);
  cqe.set<Cqe::service_level>(completion.source.service_level);
  cqe.set<Cqe::source_lid>(completion.source.lid);
}

Cqe success_cqe(const hca::Completion& completion, bool timestamp) {
  Cqe cqe;
  cqe.set<Cqe::qpn>(completion.qpn);
  cqe.set<Cqe::byte_count>(completion.byte_count);
  cqe.set<Cqe::wqe_counter>(static_cast<std::uint16_t>(completion.wqe_index));
  cqe.set<Cqe::is_send>(completion.is_send);
  if (completion.is_send) {
    cqe.set<Cqe::send_opcode>(code_of(completion.opcode));
  } else {
    describe_receive(completion, cqe);
  }
  if (timestamp) {
    cqe.set<Cqe::timestamp_high>(static_cast<std::uint32_t>(completion.cycle >> 16));
    cqe.set<Cqe::timestamp_low>(static_cast<std::uint16_t>(completion.cycle));
  }
  return cqe;
}

// The entry ends its slot, so that the owner bit is in the last byte to land.
template <typename Entry>
void fill_slot(Entry entry, const hca::Ring& ring, std::uint32_t counter, Bytes slot) {
  entry.template set<typename Entry::owner>(owner_bit(counter, ring.entries));
  std::ranges::fill(slot.first(ring.stride - Entry::size), 0);
  entry.store(slot.subspan(ring.stride - Entry::size));
}

}  // namespace

std::uint32_t Formats::key_index(hca::Key key) const {
  return icm_.tables().keys.index_for(index_of(key));
}

std::optional<hca::Extent> Formats::locate_qp_context(hca::Qpn qpn) const {
  return icm_.locate(icm_.tables().qps, icm_.tables().qps.index_for(raw(qpn)));
}

std::optional<hca::Extent> Formats::locate_key(std::uint32_t index) const {
  const IcmTable& keys = icm_.tables().keys;
  if (index < keys.reserved()) return std::nullopt;
  return icm_.locate(keys, index);
}

std::optional<host::BusAddress> Formats::locate_translation(std::uint64_t index) const {
  return icm_.locate_translation(index);
}

hca::GroupMembers Formats::members_of(const hca::Gid& group) const {
  return icm_.groups().members_of(group);
}

hca::KeyEntry Formats::decode_key(ConstBytes bytes) const {
  return decode_mpt(MptEntry::from(bytes));
}

void Formats::encode_key(const hca::KeyEntry& entry, Bytes bytes) const {
  encode_mpt(entry).store(bytes);
}

std::optional<host::BusAddress> Formats::decode_translation(ConstBytes bytes) const {
  const auto entry = MttEntry::from(bytes);
  if (!entry.present()) return std::nullopt;
  return host::BusAddress{entry.page()};
}

hca::SlotState Formats::decode_send(const hca::QpContext& qp, const hca::SendPlace& place,
                                    ConstBytes bytes, sim::BufferPool& buffers,
                                    hca::SendWqe& wqe) const {
  const hca::SlotState state = decode_send_wqe(qp, place.position, bytes, buffers, wqe);
  wqe.local_fence = wqe.fence && wqe.opcode == Opcode::local_inv;
  if (state == hca::SlotState::ready && !memory_extensions_ && is_memory_extension(wqe.opcode)) {
    return hca::SlotState::malformed;
  }
  return state;
}

hca::ReceiveWqe Formats::decode_receive(const hca::ReceiveQueueContext& queue,
                                        const hca::ReceivePlace& place, ConstBytes bytes) const {
  if (!queue.shared) {
    return {.sges = mellanox::decode_scatter_list(bytes), .next_slot = place.slot + 1};
  }
  return {.sges = mellanox::decode_scatter_list(bytes.subspan(SrqLinkSegment::size)),
          .next_slot = SrqLinkSegment::from(bytes).get<SrqLinkSegment::next_index>()};
}

std::uint32_t Formats::receives_available(ConstBytes record, std::uint32_t fetched) const {
  using posted = ReceiveDoorbellRecord::posted;
  return (ReceiveDoorbellRecord::from(record).get<posted>() - fetched) & posted::max;
}

std::uint32_t Formats::completions_unread(const hca::CqContext& /*cq*/, ConstBytes record,
                                          std::uint32_t produced) const {
  using consumer_index = CqDoorbellRecord::consumer_index;
  CqDoorbellRecord whole;  // of which the engine reads only the first word
  std::ranges::copy(record.first(record_bytes), whole.bytes.begin());
  return (produced - whole.get<consumer_index>()) & consumer_index::max;
}

void Formats::encode_completion(const hca::CqContext& cq, std::uint32_t counter,
                                const hca::Completion& completion, Bytes slot) const {
  if (completion.status == hca::Status::success) {
    fill_slot(success_cqe(completion, cq.timestamps), cq.ring, counter, slot);
  } else {
    fill_slot(error_cqe(completion), cq.ring, counter, slot);
  }
}

void Formats::encode_resize_marker(const hca::CqContext& cq, std::uint32_t counter,
                                   Bytes slot) const {
  Cqe marker;
  marker.set<Cqe::opcode>(Cqe::resize_opcode);
  fill_slot(marker, cq.ring, counter, slot);
}

void Formats::encode_event(const hca::EqContext& eq, std::uint32_t counter, const hca::Event& event,
                           Bytes slot) const {
  const Eqe eqe = mellanox::eqe_of(event);
  fill_slot(eqe, eq.ring, counter, slot);
}

}  // namespace hcasim::mlx4
