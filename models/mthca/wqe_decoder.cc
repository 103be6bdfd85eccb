#include "models/mthca/wqe_decoder.h"

#include <algorithm>
#include <optional>

#include "models/mellanox/codes.h"
#include "models/mellanox/segment_reader.h"
#include "models/mthca/layouts/wqe.h"

namespace hcasim::mthca {
namespace {

using hca::Opcode;
using hca::SlotState;

mellanox::Dialect dialect_of(Chip chip) {
  return {.zero_length = chip == Chip::tavor ? max_message_bytes : 0};
}

class SegmentReader : public mellanox::SegmentReader {
 public:
  using mellanox::SegmentReader::SegmentReader;

  bool read(Chip chip, const hca::QpContext& qp) {
    if (qp.service != hca::Service::ud) return read_transfer();
    if (chip == Chip::arbel || qp.raw_headers) return read_datagram(qp.raw_headers);
    if (wqe().opcode == Opcode::nop) return true;
    const bool is_send = wqe().opcode == Opcode::send || wqe().opcode == Opcode::send_with_imm;
    return is_send && read_vector_pointer() && read_transfer();
  }

 private:
  bool read_vector_pointer() {
    using S = TavorDatagramSegment;
    const auto segment = next<S>();
    if (!segment) return false;
    const hca::Sge vector{segment->get<S::vector>(), AddressVector::size, segment->get<S::lkey>()};
    wqe().details = hca::Datagram{.qpn = segment->get<S::remote_qpn>(),
                                  .qkey = segment->get<S::qkey>(),
                                  .address_vector = vector};
    return true;
  }
};

// Tavor leaves a WQE that has a doorbell of its own to that doorbell. Arbel goes by its count.
std::optional<hca::WqeLink> link_from(Chip chip, const hca::Ring& ring, const NextSegment& first) {
  const std::uint32_t bytes = first.get<NextSegment::next_units>() * wqe_unit_bytes;
  if (bytes == 0 || (chip == Chip::tavor && first.get<NextSegment::next_has_doorbell>())) {
    return std::nullopt;
  }
  return hca::WqeLink{.slot = ring.slot_at(first.next_address()),
                      .bytes = bytes,
                      .opcode = raw(first.get<NextSegment::next_opcode>()),
                      .fence = first.get<NextSegment::next_fence>()};
}

std::optional<Opcode> transfer_of(std::uint8_t code) {
  const std::optional<Opcode> opcode = mellanox::opcode_of(WqeOpcode{code});
  if (!opcode || hca::is_key_operation(*opcode) || opcode == Opcode::send_with_inv) {
    return std::nullopt;
  }
  return opcode;
}

}  // namespace

SlotState decode_send_wqe(Chip chip, const hca::QpContext& qp, const hca::WqeLink& link,
                          ConstBytes bytes, sim::BufferPool& buffers, hca::SendWqe& wqe) {
  if (bytes.size() < NextSegment::size) return SlotState::truncated;
  const auto first = NextSegment::from(bytes);
  wqe.next = link_from(chip, qp.send_ring, first);

  const std::optional<Opcode> opcode = transfer_of(link.opcode);
  const std::uint32_t room = std::min(qp.send_ring.stride, limits_of(chip).max_wqe_bytes);
  if (!opcode || link.bytes == 0 || link.bytes > room) return SlotState::malformed;
  if (link.bytes > bytes.size()) return SlotState::truncated;

  wqe.opcode = *opcode;
  wqe.fence = link.fence;
  wqe.signaled = first.get<NextSegment::signalled>();
  wqe.solicited = first.get<NextSegment::solicited>();
  if (opcode == Opcode::send_with_imm || opcode == Opcode::rdma_write_with_imm) {
    wqe.immediate = first.get<NextSegment::immediate>();
  }
  SegmentReader reader{bytes.first(link.bytes), dialect_of(chip), buffers, wqe};
  return reader.read(chip, qp) ? SlotState::ready : SlotState::malformed;
}

// Only the WQEs of Tavor's own receive queues end where their size says. The others end in a mark.
hca::ReceiveWqe decode_receive_wqe(Chip chip, const hca::ReceiveQueueContext& queue,
                                   const hca::ReceivePlace& place, ConstBytes bytes) {
  const auto first = NextSegment::from(bytes);
  hca::ReceiveWqe wqe{.next_slot = queue.ring.slot_at(first.next_address())};
  if (chip == Chip::tavor) wqe.linked = first.get<NextSegment::linked>();
  if (chip == Chip::tavor && !queue.shared) {
    wqe.next_bytes = first.get<NextSegment::next_units>() * wqe_unit_bytes;
    bytes = bytes.first(std::clamp<std::size_t>(place.bytes, NextSegment::size, bytes.size()));
  }
  wqe.sges = mellanox::decode_scatter_list(bytes.subspan(NextSegment::size), dialect_of(chip));
  return wqe;
}

}  // namespace hcasim::mthca
