#include "models/mlx4/wqe_decoder.h"

#include <algorithm>
#include <optional>

#include "models/mellanox/segment_reader.h"
#include "models/mlx4/capabilities.h"
#include "models/mlx4/key_codec.h"
#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4 {
namespace {

using hca::Opcode;
using hca::SlotState;

bool bears_stamp(ConstBytes wqe) {
  for (std::size_t offset = wqe_chunk_bytes; offset < wqe.size(); offset += wqe_chunk_bytes) {
    const auto head = ChunkHead::from(wqe.subspan(offset));
    if (head.get<ChunkHead::value>() == ChunkHead::stamp) return true;
  }
  return false;
}

// Adds the segments of key operations.
class SegmentReader : public mellanox::SegmentReader {
 public:
  using mellanox::SegmentReader::SegmentReader;

  bool read_connected() {
    switch (wqe().opcode) {
      case Opcode::bind_mw: return read_bind();
      case Opcode::fast_reg: return read_fast_register();
      case Opcode::local_inv: return read_local_invalidate();
      default: return read_transfer();
    }
  }

 private:
  bool read_bind() {
    using S = BindSegment;
    const auto segment = next<S>();
    if (!segment) return false;
    wqe().details =
        hca::Bind{.window = segment->get<S::new_rkey>(),
                  .region = segment->get<S::region_lkey>(),
                  .address = segment->get<S::address>(),
                  .length = segment->get<S::length>(),
                  .access = access_of(*segment),
                  .type = segment->get<S::type_2>() ? hca::WindowType::two : hca::WindowType::one,
                  .zero_based = segment->get<S::zero_based>()};
    return true;
  }

  bool read_fast_register() {
    using S = FastRegisterSegment;
    const auto segment = next<S>();
    if (!segment) return false;
    const std::uint32_t shift = segment->get<S::log_page_bytes>();
    if (shift < log_min_page_bytes || shift > log_max_page_bytes) return false;
    const std::uint64_t start = segment->get<S::address>();
    wqe().details = hca::FastRegister{
        .key = segment->get<S::key>(),
        .page_list = host::BusAddress{segment->get<S::page_list>()},
        .start = start,
        .length = segment->get<S::length>(),
        .first_byte_offset = offset_in_page(start, segment->get<S::first_byte_offset>(), shift),
        .page_shift = shift,
        .access = access_of(*segment)};
    return true;
  }

  bool read_local_invalidate() {
    const auto segment = next<LocalInvalidateSegment>();
    if (!segment) return false;
    wqe().invalidate = segment->get<LocalInvalidateSegment::key>();
    return true;
  }
};

void read_control(const ControlSegment& control, Opcode opcode, hca::SendWqe& wqe) {
  using S = ControlSegment;
  wqe.opcode = opcode;
  wqe.signaled = control.get<S::completion>() == S::signalled;
  wqe.solicited = control.get<S::solicited>();
  wqe.fence = control.get<S::fence>();
  wqe.strongly_ordered = control.get<S::strong_ordering>();
  if (opcode == Opcode::send_with_inv) wqe.invalidate = control.get<S::invalidate_key>();
  if (opcode == Opcode::send_with_imm || opcode == Opcode::rdma_write_with_imm) {
    wqe.immediate = control.get<S::immediate>();
  }
}

// What only ConnectX reads in a datagram's WQE. False if its address vector is for another port.
bool finish_datagram(ConstBytes bytes, hca::SendWqe& wqe) {
  auto* datagram = std::get_if<hca::Datagram>(&wqe.details);
  if (datagram == nullptr) return true;
  if (datagram->raw) {
    datagram->raw->keeps_source = MlxSegment::from(bytes).get<MlxSegment::source_lid_from_header>();
    return true;
  }
  const auto vector = DatagramSegment::from(bytes.subspan(ControlSegment::size));
  return vector.get<DatagramSegment::port>() == only_port;
}

}  // namespace

SlotState decode_send_wqe(const hca::QpContext& qp, std::uint32_t counter, ConstBytes bytes,
                          sim::BufferPool& buffers, hca::SendWqe& wqe) {
  if (bytes.size() < ControlSegment::size) return SlotState::truncated;
  const auto control = ControlSegment::from(bytes);
  if (control.get<ControlSegment::owner>() != owner_bit(counter, qp.send_ring.entries)) {
    return SlotState::empty;
  }

  const std::uint32_t size = control.get<ControlSegment::units>() * wqe_unit_bytes;
  const auto opcode = opcode_of(control.get<ControlSegment::opcode>());
  if (size == 0 || size > qp.send_ring.stride || !opcode) return SlotState::malformed;
  if (size > bytes.size()) return SlotState::truncated;
  if (bears_stamp(bytes.first(size))) return SlotState::stale;

  read_control(control, *opcode, wqe);
  if (qp.service == hca::Service::xrc) wqe.remote_srq = control.get<ControlSegment::xrc_srqn>();
  SegmentReader reader{bytes.first(size), {.inline_chunk_bytes = wqe_chunk_bytes}, buffers, wqe};
  const bool well_formed = qp.service == hca::Service::ud
                               ? reader.read_datagram(qp.raw_headers) && finish_datagram(bytes, wqe)
                               : reader.read_connected();
  return well_formed ? SlotState::ready : SlotState::malformed;
}

}  // namespace hcasim::mlx4
