#include "driver_shim/mlx4/provider/wqe_builder.h"

#include <algorithm>

#include "driver_shim/mellanox/work_requests.h"
#include "models/mlx4/layouts/codes.h"

namespace hcasim::mlx4::provider {
namespace {

using hca::Opcode;
using hca::Service;
using mellanox::atomic_segment;
using mellanox::datagram_segment;
using mellanox::has_immediate;
using mellanox::is_write;
using mellanox::mad_headers;
using mellanox::remote_address_segment;
using verbs::SendRequest;

constexpr std::uint32_t mlx_header_units = 3;  // LRH, BTH, DETH and immediate data, inline

std::uint32_t room_for_data(const WqeFormat& format, std::uint32_t stride) {
  const std::uint32_t room = std::min(stride, max_send_wqe_bytes) - ControlSegment::size;
  if (format.builds_headers) return room - std::min(room, (mlx_header_units + 1) * wqe_unit_bytes);
  return room -
         (format.service == Service::ud ? DatagramSegment::size : RemoteAddressSegment::size);
}

ControlSegment control_segment(const SendRequest& request) {
  ControlSegment control;
  control.set<ControlSegment::opcode>(code_of(request.opcode));
  control.set<ControlSegment::fence>(request.fence);
  control.set<ControlSegment::strong_ordering>(hca::is_key_operation(request.opcode));
  control.set<ControlSegment::completion>(request.signaled ? ControlSegment::signalled : 0);
  control.set<ControlSegment::solicited>(request.solicited);
  if (has_immediate(request.opcode)) control.set<ControlSegment::immediate>(request.immediate);
  if (request.opcode == Opcode::send_with_inv) {
    control.set<ControlSegment::invalidate_key>(request.invalidate);
  }
  return control;
}

BindSegment bind_segment(const verbs::Bind& bind) {
  BindSegment segment;
  set_access(segment, bind.access);
  segment.set<BindSegment::type_2>(bind.type == hca::WindowType::two);
  segment.set<BindSegment::zero_based>(bind.zero_based);
  segment.set<BindSegment::new_rkey>(bind.rkey);
  segment.set<BindSegment::region_lkey>(bind.region);
  segment.set<BindSegment::address>(bind.address);
  segment.set<BindSegment::length>(bind.length);
  return segment;
}

FastRegisterSegment fast_register_segment(const verbs::FastRegistration& registration) {
  FastRegisterSegment segment;
  set_access(segment, registration.access);
  segment.set<FastRegisterSegment::key>(registration.key);
  segment.set<FastRegisterSegment::page_list>(raw(registration.page_list));
  segment.set<FastRegisterSegment::address>(registration.iova);
  segment.set<FastRegisterSegment::length>(registration.length);
  segment.set<FastRegisterSegment::log_page_bytes>(registration.log_page_size);
  return segment;
}

LocalInvalidateSegment local_invalidate_segment(hca::Key key) {
  LocalInvalidateSegment segment;
  segment.set<LocalInvalidateSegment::key>(key);
  return segment;
}

}  // namespace

std::uint32_t WqeFormat::max_sges(std::uint32_t stride) const {
  return room_for_data(*this, stride) / DataSegment::size;
}

std::uint32_t WqeFormat::max_inline_bytes(std::uint32_t stride) const {
  if (builds_headers) return 0;
  const std::uint32_t room = room_for_data(*this, stride);
  return room - InlineSegment::size * divide_up(room, wqe_chunk_bytes);
}

bool WqeFormat::supports(Opcode opcode) const {
  switch (service) {
    case Service::rc:
    case Service::xrc: return true;
    case Service::uc: return !hca::is_read_or_atomic(opcode) && opcode != Opcode::send_with_inv;
    case Service::ud: return opcode == Opcode::send || opcode == Opcode::send_with_imm;
  }
  return false;
}

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): see bytes_
WqeBuilder::WqeBuilder(const WqeFormat& format, const SendRequest& request, std::uint32_t counter,
                       const host::SimulatedAddressSpace& memory) {
  if (format.builds_headers) {
    build_mlx(format, request, counter);
    return;
  }
  control_ = control_segment(request);
  if (format.service == Service::xrc) control_.set<ControlSegment::xrc_srqn>(request.remote_srq);
  if (format.service == Service::ud) append(datagram_segment(request.destination, format.pd));
  append_operation(request);
  if (!verbs::has_data(request.opcode)) return;

  if (request.inline_data && !request.local.empty()) {
    append_inline(request.local, memory);
    suits_blueflame_ = verbs::total_length(request.local) != 0;
  } else {
    append_data(request);
    suits_blueflame_ =
        request.opcode == Opcode::rdma_read || (is_write(request.opcode) && request.local.empty());
  }
}

void WqeBuilder::append_operation(const SendRequest& request) {
  const Opcode opcode = request.opcode;
  if (is_write(opcode) || hca::is_read_or_atomic(opcode)) {
    append(remote_address_segment(request.remote));
  }
  if (hca::is_atomic(opcode)) append(atomic_segment(request));
  if (opcode == Opcode::bind_mw) append(bind_segment(request.bind));
  if (opcode == Opcode::fast_reg) append(fast_register_segment(request.fast_reg));
  if (opcode == Opcode::local_inv) append(local_invalidate_segment(request.invalidate));
}

// A count of 0 would mean 2 GiB, so an empty segment is written as empty inline data. A scatter
// list may have none, so there it is left out.
void WqeBuilder::append_data(const SendRequest& request) {
  for (const verbs::Sge& sge : request.local) {
    if (sge.length == 0 && hca::is_read_or_atomic(request.opcode)) continue;
    DataSegment segment;
    segment.set<DataSegment::is_inline>(sge.length == 0);
    segment.set<DataSegment::byte_count>(sge.length);
    segment.set<DataSegment::lkey>(sge.lkey);
    segment.set<DataSegment::address>(sge.address);
    append(segment);
  }
}

// Each chunk starts with a header of its own, in place of a stamp.
void WqeBuilder::append_inline(ConstBytes data) {
  while (!data.empty()) {
    const std::uint32_t room = wqe_chunk_bytes - size_ % wqe_chunk_bytes - InlineSegment::size;
    const auto count = static_cast<std::uint32_t>(std::min<std::size_t>(room, data.size()));
    InlineSegment header;
    header.set<InlineSegment::is_inline>(true);
    header.set<InlineSegment::byte_count>(count);
    append(header);
    std::ranges::copy(data.first(count), bytes_.begin() + size_);
    size_ += count;
    data = data.subspan(count);
  }
  const std::uint32_t end = round_up(size_, wqe_unit_bytes);
  pad_to(end);
  size_ = end;
}

void WqeBuilder::append_inline(const verbs::SgeList& sges,
                               const host::SimulatedAddressSpace& memory) {
  std::array<std::uint8_t, max_send_wqe_bytes> gathered;  // NOLINT: only what is read in is used
  std::uint32_t length = 0;
  for (const verbs::Sge& sge : sges) {
    memory.read(host::VirtualAddress{sge.address}, Bytes{gathered}.subspan(length, sge.length));
    length += sge.length;
  }
  append_inline(ConstBytes{gathered}.first(length));
}

void WqeBuilder::pad_to(std::uint32_t end) {
  std::fill(bytes_.begin() + size_, bytes_.begin() + end, 0);
}

void WqeBuilder::build_mlx(const WqeFormat& format, const SendRequest& request,
                           std::uint32_t counter) {
  MlxSegment mlx;
  mlx.set<MlxSegment::opcode>(code_of(request.opcode));
  mlx.set<MlxSegment::service_level>(request.destination.path.service_level);
  mlx.set<MlxSegment::completion>(request.signaled ? ControlSegment::signalled : 0);
  mlx.set<MlxSegment::remote_lid>(request.destination.path.dlid);
  control_ = ControlSegment::from(mlx.bytes);  // the two keep their owner and size alike

  append_inline(mad_headers(request, format.lid, counter).header_bytes());
  append_data(request);
  append_inline(std::array<std::uint8_t, MlxSegment::icrc_bytes>{});
}

void WqeBuilder::mark_for_blueflame(hca::Qpn qpn, std::uint32_t counter) {
  control_.set<ControlSegment::blueflame_counter>(static_cast<std::uint16_t>(counter));
  control_.set<ControlSegment::blueflame_qpn>(qpn);
}

ConstBytes WqeBuilder::finish(bool owner) {
  control_.set<ControlSegment::owner>(owner);
  control_.set<ControlSegment::units>(static_cast<std::uint8_t>(size_ / wqe_unit_bytes));
  control_.store(bytes_);
  const std::uint32_t end = round_up(size_, wqe_chunk_bytes);
  pad_to(end);
  return ConstBytes{bytes_}.first(end);
}

}  // namespace hcasim::mlx4::provider
