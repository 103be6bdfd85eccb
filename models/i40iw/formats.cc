#include "models/i40iw/formats.h"

#include "models/i40iw/async_events.h"
#include "models/i40iw/layouts/codes.h"
#include "models/i40iw/layouts/registers.h"
#include "models/i40iw/wqe_decoder.h"

namespace hcasim::i40iw {

Formats::Formats()
    : hca::Formats{{.send_layout = hca::SendLayout::quanta,
                    .receive_notice = hca::ReceiveNotice::valid_bit,
                    .flush_style = hca::FlushStyle::once,
                    .key_rules = hca::KeyRules::iwarp,
                    .private_keys = true}} {}

std::optional<hca::Extent> Formats::locate_qp_context(hca::Qpn qpn) const {
  if (!tables_ || raw(qpn) >= HostTables::qp_entries) return std::nullopt;
  return hca::Extent{tables_->qps + std::uint64_t{raw(qpn)} * HostTables::qp_bytes,
                     HostTables::qp_bytes};
}

std::optional<hca::Extent> Formats::locate_key(std::uint32_t index) const {
  if (!tables_ || index >= HostTables::stag_entries) return std::nullopt;
  return hca::Extent{tables_->stags + std::uint64_t{index} * HostTables::stag_bytes,
                     HostTables::stag_bytes};
}

std::optional<host::BusAddress> Formats::locate_translation(std::uint64_t index) const {
  if (!tables_ || index >= HostTables::pble_entries) return std::nullopt;
  return tables_->pbles + index * Pble::size;
}

std::optional<host::BusAddress> Formats::decode_translation(ConstBytes bytes) const {
  return host::BusAddress{Pble::from(bytes).get<Pble::value>()};
}

hca::SlotState Formats::decode_send(const hca::QpContext& qp, const hca::SendPlace& place,
                                    ConstBytes bytes, sim::BufferPool& buffers,
                                    hca::SendWqe& wqe) const {
  const bool valid = WqeHeader::from(bytes).get<WqeHeader::valid>();
  if (valid != polarity(place.position, qp.send_ring.entries)) return hca::SlotState::empty;
  return decode_send_wqe(place.position, bytes, buffers, wqe);
}

void Formats::encode_send_tail(const hca::QpContext& qp, std::uint32_t position,
                               Bytes record) const {
  QpShadow shadow;
  shadow.set<QpShadow::send_tail>(qp.send_ring.slot_of(position));
  shadow.store(record);
}

hca::ReceiveWqe Formats::decode_receive(const hca::ReceiveQueueContext& queue,
                                        const hca::ReceivePlace& place, ConstBytes bytes) const {
  const bool valid = WqeHeader::from(bytes).get<WqeHeader::valid>();
  if (valid != polarity(place.counter, queue.ring.entries)) return {.valid = false};
  return {.sges = decode_fragments(bytes), .next_slot = place.slot + 1};
}

std::uint32_t Formats::completions_unread(const hca::CqContext& cq, ConstBytes record,
                                          std::uint32_t produced) const {
  const std::uint32_t consumed = CqConsumer::from(record).get<CqConsumer::index>();
  return cq.ring.slot_of(cq.ring.slot_of(produced) + cq.ring.entries - cq.ring.slot_of(consumed));
}

std::optional<hca::ArmRequest> Formats::decode_arm_request(ConstBytes record) const {
  const auto shadow = CqShadow::from(record);
  const bool any = shadow.get<CqShadow::arm_any>();
  if (!any && !shadow.get<CqShadow::arm_solicited>()) return std::nullopt;
  return hca::ArmRequest{.solicited_only = !any};
}

void Formats::encode_completion(const hca::CqContext& cq, std::uint32_t counter,
                                const hca::Completion& completion, Bytes slot) const {
  Cqe cqe;
  cqe.set<Cqe::context>(completion.user_context);
  cqe.set<Cqe::qpn>(completion.qpn);
  cqe.set<Cqe::is_send>(completion.is_send);
  cqe.set<Cqe::wqe_index>(completion.is_send
                              ? static_cast<std::uint32_t>(completion.wqe_address / quantum_bytes)
                              : completion.wqe_index * receive_quanta);
  cqe.set<Cqe::opcode>(wqe_opcode_of(completion.opcode, completion.solicited));
  cqe.set<Cqe::valid>(polarity(counter, cq.ring.entries));

  if (completion.status != hca::Status::success) {
    cqe.set<Cqe::error>(true);
    cqe.set<Cqe::major_error>(Cqe::flush);
    cqe.set<Cqe::minor_error>(flush_code_of(completion.status));
  } else if (!completion.is_send) {
    cqe.set<Cqe::byte_count>(completion.byte_count);
    cqe.set<Cqe::solicited>(completion.solicited);
    cqe.set<Cqe::invalidated>(completion.opcode == hca::Opcode::send_with_inv);
    cqe.set<Cqe::invalidated_stag>(completion.invalidated);
  }
  cqe.store(slot);
}

void Formats::encode_event(const hca::EqContext& eq, std::uint32_t counter, const hca::Event& event,
                           Bytes slot) const {
  const bool valid = polarity(counter, eq.ring.entries);
  if (const auto* completion = std::get_if<hca::CompletionEvent>(&event)) {
    Ceqe ceqe;
    ceqe.set<Ceqe::cqn>(completion->cqn);
    ceqe.set<Ceqe::valid>(valid);
    ceqe.store(slot);
  } else if (const auto* async = std::get_if<hca::AsyncEvent>(&event)) {
    Aeqe aeqe = aeqe_of(*async);
    aeqe.set<Aeqe::valid>(valid);
    aeqe.store(slot);
  }
}

}  // namespace hcasim::i40iw
