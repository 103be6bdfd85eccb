#include "models/mlx4/wqe_decoder.h"

#include <algorithm>
#include <optional>

#include "models/mlx4/capabilities.h"
#include "models/mlx4/key_codec.h"
#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/registers.h"
#include "models/mlx4/mlx_headers.h"
#include "models/mlx4/path.h"

namespace hcasim::mlx4 {
namespace {

using hca::Opcode;
using hca::SlotState;

hca::Sge sge_of(const DataSegment& segment) {
  return {.address = segment.get<DataSegment::address>(),
          .length = segment.get<DataSegment::byte_count>(),
          .key = segment.get<DataSegment::lkey>()};
}

bool bears_stamp(ConstBytes wqe) {
  for (std::size_t offset = wqe_chunk_bytes; offset < wqe.size(); offset += wqe_chunk_bytes) {
    const auto head = ChunkHead::from(wqe.subspan(offset));
    if (head.get<ChunkHead::value>() == ChunkHead::stamp) return true;
  }
  return false;
}

// Walks the segments after the control segment. Each step returns false if the WQE is malformed.
class SegmentReader {
 public:
  SegmentReader(ConstBytes bytes, sim::BufferPool& buffers, hca::SendWqe& wqe)
      : bytes_{bytes}, buffers_{buffers}, wqe_{wqe} {}

  bool read_connected() {
    switch (wqe_.opcode) {
      case Opcode::nop: return true;
      case Opcode::send:
      case Opcode::send_with_imm:
      case Opcode::send_with_inv: return read_data();
      case Opcode::rdma_write:
      case Opcode::rdma_write_with_imm: return read_remote_address() && read_data();
      case Opcode::rdma_read: return read_remote_address() && read_scatter_list();
      case Opcode::compare_swap:
      case Opcode::fetch_add: return read_remote_address() && read_atomic() && read_scatter_list();
      case Opcode::bind_mw: return read_bind();
      case Opcode::fast_reg: return read_fast_register();
      case Opcode::local_inv: return read_local_invalidate();
    }
    return false;
  }

  bool read_datagram(bool raw_headers) {
    if (wqe_.opcode == Opcode::nop) return true;
    if (wqe_.opcode != Opcode::send && wqe_.opcode != Opcode::send_with_imm) return false;
    if (raw_headers) return drop_icrc() && read_data() && take_mlx_headers(wqe_);
    return read_address_vector() && read_data();
  }

 private:
  template <typename Segment>
  std::optional<Segment> next() {
    if (bytes_.size() - offset_ < Segment::size) return std::nullopt;
    const Segment segment = Segment::from(bytes_.subspan(offset_));
    offset_ += Segment::size;
    return segment;
  }

  bool read_remote_address() {
    const auto segment = next<RemoteAddressSegment>();
    if (!segment) return false;
    wqe_.remote_address = segment->get<RemoteAddressSegment::address>();
    wqe_.remote_key = segment->get<RemoteAddressSegment::rkey>();
    return true;
  }

  bool read_atomic() {
    const auto segment = next<AtomicSegment>();
    if (!segment) return false;
    wqe_.details = hca::AtomicOperands{.swap_or_add = segment->get<AtomicSegment::swap_or_add>(),
                                       .compare = segment->get<AtomicSegment::compare>()};
    return true;
  }

  bool read_bind() {
    using S = BindSegment;
    const auto segment = next<S>();
    if (!segment) return false;
    wqe_.details =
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
    wqe_.details = hca::FastRegister{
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
    wqe_.invalidate = segment->get<LocalInvalidateSegment::key>();
    return true;
  }

  bool read_address_vector() {
    const auto segment = next<DatagramSegment>();
    if (!segment) return false;
    wqe_.details = hca::Datagram{.path = path_of(*segment),
                                 .qpn = segment->get<DatagramSegment::remote_qpn>(),
                                 .qkey = segment->get<DatagramSegment::qkey>()};
    return true;
  }

  bool drop_icrc() {
    if (bytes_.size() == offset_) return false;
    const auto last = InlineSegment::from(bytes_.last(wqe_unit_bytes));
    bytes_ = bytes_.first(bytes_.size() - wqe_unit_bytes);
    return last.get<InlineSegment::is_inline>() &&
           last.get<InlineSegment::byte_count>() == MlxSegment::icrc_bytes;
  }

  bool read_scatter_list() { return read_data() && wqe_.inline_length == 0; }

  bool read_data() {
    while (offset_ < bytes_.size()) {
      const auto segment = DataSegment::from(bytes_.subspan(offset_));
      const std::uint32_t length = segment.get<DataSegment::byte_count>();
      if (length != 0 && segment.get<DataSegment::is_inline>()) {
        if (!read_inline(length)) return false;
        continue;
      }
      if (length != 0) wqe_.sges.push_back(sge_of(segment));
      offset_ += DataSegment::size;
    }
    return true;
  }

  bool read_inline(std::uint32_t length) {
    const std::size_t begin = offset_ + InlineSegment::size;
    const std::size_t limit = std::min(round_up(begin, wqe_chunk_bytes), bytes_.size());
    if (begin + length > limit || !wqe_.sges.empty()) return false;
    if (!wqe_.inline_data) wqe_.inline_data = buffers_.take();
    std::ranges::copy(bytes_.subspan(begin, length),
                      wqe_.inline_data->bytes().subspan(wqe_.inline_length).begin());
    wqe_.inline_length += length;
    offset_ = round_up(begin + length, wqe_unit_bytes);
    return true;
  }

  ConstBytes bytes_;
  std::size_t offset_ = ControlSegment::size;
  sim::BufferPool& buffers_;
  hca::SendWqe& wqe_;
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
  SegmentReader reader{bytes.first(size), buffers, wqe};
  const bool well_formed = qp.service == hca::Service::ud ? reader.read_datagram(qp.raw_headers)
                                                          : reader.read_connected();
  return well_formed ? SlotState::ready : SlotState::malformed;
}

hca::SgeList decode_scatter_list(ConstBytes bytes) {
  hca::SgeList sges;
  for (; bytes.size() >= DataSegment::size; bytes = bytes.subspan(DataSegment::size)) {
    const hca::Sge sge = sge_of(DataSegment::from(bytes));
    if (sge.key == DataSegment::end_of_list) break;
    if (sge.length != 0) sges.push_back(sge);
  }
  return sges;
}

}  // namespace hcasim::mlx4
