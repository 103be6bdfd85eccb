#include "models/mellanox/segment_reader.h"

#include <algorithm>

#include "models/mellanox/mlx_headers.h"
#include "models/mellanox/path.h"

namespace hcasim::mellanox {

namespace {

using hca::Opcode;

void add_segment(hca::SgeList& sges, const DataSegment& segment, Dialect dialect) {
  std::uint32_t length = segment.get<DataSegment::byte_count>();
  if (length == 0 && !segment.get<DataSegment::is_inline>()) length = dialect.zero_length;
  if (length == 0) return;
  sges.push_back({segment.get<DataSegment::address>(), length, segment.get<DataSegment::lkey>()});
}

}  // namespace

hca::SgeList decode_scatter_list(ConstBytes bytes, Dialect dialect) {
  hca::SgeList sges;
  for (; bytes.size() >= DataSegment::size; bytes = bytes.subspan(DataSegment::size)) {
    const auto segment = DataSegment::from(bytes);
    if (segment.get<DataSegment::lkey>() == DataSegment::end_of_list) break;
    add_segment(sges, segment, dialect);
  }
  return sges;
}

bool SegmentReader::read_transfer() {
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
    default: return false;
  }
}

bool SegmentReader::read_datagram(bool raw_headers) {
  if (wqe_.opcode == Opcode::nop) return true;
  if (wqe_.opcode != Opcode::send && wqe_.opcode != Opcode::send_with_imm) return false;
  if (raw_headers) return drop_icrc() && read_data() && take_mlx_headers(wqe_);
  return read_address_vector() && read_data();
}

bool SegmentReader::read_remote_address() {
  const auto segment = next<RemoteAddressSegment>();
  if (!segment) return false;
  wqe_.remote_address = segment->get<RemoteAddressSegment::address>();
  wqe_.remote_key = segment->get<RemoteAddressSegment::rkey>();
  return true;
}

bool SegmentReader::read_atomic() {
  const auto segment = next<AtomicSegment>();
  if (!segment) return false;
  wqe_.details = hca::AtomicOperands{.swap_or_add = segment->get<AtomicSegment::swap_or_add>(),
                                     .compare = segment->get<AtomicSegment::compare>()};
  return true;
}

bool SegmentReader::read_address_vector() {
  const auto segment = next<DatagramSegment>();
  if (!segment) return false;
  wqe_.details = hca::Datagram{.path = path_of(*segment),
                               .qpn = segment->get<DatagramSegment::remote_qpn>(),
                               .qkey = segment->get<DatagramSegment::qkey>()};
  return true;
}

bool SegmentReader::drop_icrc() {
  if (bytes_.size() == offset_) return false;
  const auto last = InlineSegment::from(bytes_.last(wqe_unit_bytes));
  bytes_ = bytes_.first(bytes_.size() - wqe_unit_bytes);
  return last.get<InlineSegment::is_inline>() &&
         last.get<InlineSegment::byte_count>() == icrc_bytes;
}

bool SegmentReader::read_data() {
  while (offset_ < bytes_.size()) {
    const auto segment = DataSegment::from(bytes_.subspan(offset_));
    const std::uint32_t length = segment.get<DataSegment::byte_count>();
    if (length != 0 && segment.get<DataSegment::is_inline>()) {
      if (!read_inline(length)) return false;
      continue;
    }
    add_segment(wqe_.sges, segment, dialect_);
    offset_ += DataSegment::size;
  }
  return true;
}

bool SegmentReader::read_inline(std::uint32_t length) {
  const std::size_t begin = offset_ + InlineSegment::size;
  const std::size_t limit = std::min(round_up(begin, dialect_.inline_chunk_bytes), bytes_.size());
  if (begin + length > limit || !wqe_.sges.empty()) return false;
  if (!wqe_.inline_data) wqe_.inline_data = buffers_.take();
  std::ranges::copy(bytes_.subspan(begin, length),
                    wqe_.inline_data->bytes().subspan(wqe_.inline_length).begin());
  wqe_.inline_length += length;
  offset_ = round_up(begin + length, wqe_unit_bytes);
  return true;
}

}  // namespace hcasim::mellanox
