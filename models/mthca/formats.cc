#include "models/mthca/formats.h"

#include <algorithm>

#include "models/mellanox/codes.h"
#include "models/mellanox/path.h"
#include "models/mthca/key_codec.h"
#include "models/mthca/layouts/cqe.h"
#include "models/mthca/layouts/doorbells.h"
#include "models/mthca/wqe_decoder.h"

namespace hcasim::mthca {
namespace {

hca::Traits traits_of(Chip chip, host::Memory& own_memory) {
  hca::Traits traits{
      .send_layout = hca::SendLayout::chains, .marks_cq_resize = false, .remaps_keys = true};
  if (chip == Chip::arbel) return traits;
  traits.receive_notice = hca::ReceiveNotice::doorbell;
  traits.consumer_notice = hca::ConsumerNotice::doorbell;
  traits.flush_style = hca::FlushStyle::counted;
  traits.table_memory = &own_memory;
  return traits;
}

// The engine reads only a record's first word.
std::uint32_t counter_in(ConstBytes word) {
  DoorbellRecord record;
  std::ranges::copy(word.first(hca::Formats::record_bytes), record.bytes.begin());
  return record.get<DoorbellRecord::counter>();
}

void describe_error(const hca::Completion& completion, Cqe& cqe) {
  cqe.set<Cqe::opcode>(completion.is_send ? Cqe::send_error : Cqe::receive_error);
  cqe.set<Cqe::syndrome>(mellanox::code_of(completion.status));
  cqe.set<Cqe::doorbell_count>(static_cast<std::uint16_t>(completion.doorbells_after));
}

void describe_send(const hca::Completion& completion, Cqe& cqe) {
  cqe.set<Cqe::send>(true);
  cqe.set<Cqe::send_opcode>(mellanox::code_of(completion.opcode));
  cqe.set<Cqe::byte_count>(completion.byte_count);
}

// Drivers take a message's last packet and its only one alike.
ReceiveOpcode receive_opcode(hca::Opcode opcode) {
  switch (opcode) {
    case hca::Opcode::rdma_write_with_imm: return ReceiveOpcode::write_only_with_imm;
    case hca::Opcode::send_with_imm: return ReceiveOpcode::send_only_with_imm;
    default: return ReceiveOpcode::send_only;
  }
}

void describe_receive(const hca::Completion& completion, Cqe& cqe) {
  const ReceiveOpcode opcode = receive_opcode(completion.opcode);
  cqe.set<Cqe::receive_opcode>(opcode);
  if (opcode != ReceiveOpcode::send_only) cqe.set<Cqe::immediate>(completion.immediate);
  cqe.set<Cqe::byte_count>(completion.byte_count);
  cqe.set<Cqe::source_qpn>(completion.source.qpn);
  cqe.set<Cqe::service_level>(completion.source.service_level);
  cqe.set<Cqe::grh>(completion.source.has_grh);
  cqe.set<Cqe::source_lid>(completion.source.lid);
}

}  // namespace

Formats::Formats(Chip chip, const Tables& tables, host::Memory& own_memory)
    : hca::Formats{traits_of(chip, own_memory)}, chip_{chip}, tables_{tables} {}

std::uint32_t Formats::key_index(hca::Key key) const { return mthca::key_index(chip_, key); }

std::optional<hca::Extent> Formats::locate_qp_context(hca::Qpn qpn) const {
  if (!tables_.base || raw(qpn) >= qp_table.entries) return std::nullopt;
  return hca::Extent{*tables_.base + table_map::qp(raw(qpn)), table_map::qp_context_bytes};
}

std::optional<hca::Extent> Formats::locate_key(std::uint32_t index) const {
  if (!tables_.base || index < key_table.reserved || index >= key_table.entries)
    return std::nullopt;
  return hca::Extent{*tables_.base + table_map::key(index), MptEntry::size};
}

std::optional<host::BusAddress> Formats::locate_translation(std::uint64_t index) const {
  if (!tables_.base || index >> log_translations != 0) return std::nullopt;
  return *tables_.base + table_map::translation(index);
}

hca::GroupMembers Formats::members_of(const hca::Gid& group) const {
  const auto found = tables_.groups.find({group.prefix, group.guid});
  return found == tables_.groups.end() ? hca::GroupMembers{} : found->second;
}

hca::KeyEntry Formats::decode_key(ConstBytes bytes) const {
  return decode_mpt(chip_, MptEntry::from(bytes));
}

void Formats::encode_key(const hca::KeyEntry& entry, Bytes bytes) const {
  encode_mpt(chip_, entry).store(bytes);
}

std::optional<host::BusAddress> Formats::decode_translation(ConstBytes bytes) const {
  const auto entry = MttEntry::from(bytes);
  return entry.present() ? std::optional{host::BusAddress{entry.page()}} : std::nullopt;
}

hca::SlotState Formats::decode_send(const hca::QpContext& qp, const hca::SendPlace& place,
                                    ConstBytes bytes, sim::BufferPool& buffers,
                                    hca::SendWqe& wqe) const {
  return decode_send_wqe(chip_, qp, place.link, bytes, buffers, wqe);
}

std::optional<hca::Path> Formats::decode_address_vector(const hca::QpContext& qp,
                                                        ConstBytes bytes) const {
  DatagramSegment segment;
  AddressVector::from(bytes).store(segment.bytes);
  if (segment.get<DatagramSegment::pd>() != qp.pd) return std::nullopt;
  return mellanox::path_of(segment);
}

hca::ReceiveWqe Formats::decode_receive(const hca::ReceiveQueueContext& queue,
                                        const hca::ReceivePlace& place, ConstBytes bytes) const {
  return decode_receive_wqe(chip_, queue, place, bytes);
}

std::uint32_t Formats::receives_available(ConstBytes record, std::uint32_t fetched) const {
  return static_cast<std::uint16_t>(counter_in(record) - fetched);
}

std::uint32_t Formats::completions_unread(const hca::CqContext& /*cq*/, ConstBytes record,
                                          std::uint32_t produced) const {
  return produced - counter_in(record);
}

void Formats::encode_completion(const hca::CqContext& /*cq*/, std::uint32_t /*counter*/,
                                const hca::Completion& completion, Bytes slot) const {
  Cqe cqe;
  cqe.set<Cqe::qpn>(completion.qpn);
  cqe.set<Cqe::wqe>(static_cast<std::uint32_t>(completion.wqe_address));
  if (completion.status != hca::Status::success) {
    describe_error(completion, cqe);
  } else if (completion.is_send) {
    describe_send(completion, cqe);
  } else {
    describe_receive(completion, cqe);
  }
  cqe.store(slot);
}

void Formats::encode_event(const hca::EqContext& /*eq*/, std::uint32_t /*counter*/,
                           const hca::Event& event, Bytes slot) const {
  mellanox::eqe_of(event).store(slot);
}

}  // namespace hcasim::mthca
