#include "driver_shim/checker/mlx4/meaning.h"

#include "driver_shim/mellanox/paths.h"
#include "driver_shim/mellanox/work_requests.h"
#include "models/mlx4/layouts/codes.h"

namespace hcasim::mlx4::inspection {
namespace {

namespace wc_field = verbs::wc_field;
namespace wc_flag = verbs::wc_flag;

constexpr std::uint32_t atomic_result_bytes = 8;

verbs::Sge sge_in(const DataSegment& segment) {
  return {segment.get<DataSegment::address>(), segment.get<DataSegment::byte_count>(),
          segment.get<DataSegment::lkey>()};
}

verbs::Destination destination_in(const DatagramSegment& av) {
  using S = DatagramSegment;
  verbs::Path path = mellanox::path_of(av);
  path.port = av.get<S::port>();
  return {path, av.get<S::remote_qpn>(), av.get<S::qkey>()};
}

verbs::Bind bind_in(const BindSegment& bind) {
  using S = BindSegment;
  return {.rkey = bind.get<S::new_rkey>(),
          .type = bind.get<S::type_2>() ? hca::WindowType::two : hca::WindowType::one,
          .region = bind.get<S::region_lkey>(),
          .address = bind.get<S::address>(),
          .length = bind.get<S::length>(),
          .access = access_of(bind),
          .zero_based = bind.get<S::zero_based>()};
}

verbs::FastRegistration registration_in(const FastRegisterSegment& fmr) {
  using S = FastRegisterSegment;
  return {.key = fmr.get<S::key>(),
          .access = access_of(fmr),
          .page_list = host::BusAddress{fmr.get<S::page_list>()},
          .iova = fmr.get<S::address>(),
          .length = fmr.get<S::length>(),
          .log_page_size = static_cast<std::uint8_t>(fmr.get<S::log_page_bytes>())};
}

void interpret_control(const ControlSegment& control, verbs::SendRequest& says) {
  using S = ControlSegment;
  says.opcode = opcode_of(control.get<S::opcode>()).value_or(hca::Opcode::nop);
  says.signaled = control.get<S::completion>() == S::signalled;
  says.solicited = control.get<S::solicited>();
  says.fence = control.get<S::fence>();
  says.ip_checksum = control.get<Checksums>() != 0;
  says.immediate = control.get<S::immediate>();
  says.invalidate = control.get<S::invalidate_key>();
  says.remote_srq = control.get<S::xrc_srqn>();
}

void interpret_segment(const Segment& segment, checker::Wqe& wqe) {
  using Kind = Segment::Kind;
  const ConstBytes bytes = view(wqe.bytes).subspan(segment.offset);
  verbs::SendRequest& says = wqe.says;
  switch (segment.kind) {
    case Kind::datagram: says.destination = destination_in(DatagramSegment::from(bytes)); break;
    case Kind::bind: says.bind = bind_in(BindSegment::from(bytes)); break;
    case Kind::pointer: says.local.push_back(sge_in(DataSegment::from(bytes))); break;
    case Kind::fast_register:
      says.fast_reg = registration_in(FastRegisterSegment::from(bytes));
      break;
    case Kind::local_invalidate:
      says.invalidate = LocalInvalidateSegment::from(bytes).get<LocalInvalidateSegment::key>();
      break;
    case Kind::remote_address:
      says.remote = {RemoteAddressSegment::from(bytes).get<RemoteAddressSegment::address>(),
                     RemoteAddressSegment::from(bytes).get<RemoteAddressSegment::rkey>()};
      break;
    case Kind::atomic:
      says.swap_or_add = AtomicSegment::from(bytes).get<AtomicSegment::swap_or_add>();
      says.compare = AtomicSegment::from(bytes).get<AtomicSegment::compare>();
      break;
    case Kind::inline_data: {
      const ConstBytes data = bytes.subspan(InlineSegment::size, segment.length);
      wqe.inline_bytes.insert(wqe.inline_bytes.end(), data.begin(), data.end());
      says.inline_data = true;
      break;
    }
  }
}

// Providers differ on whether a send's own immediate sets a flag.
void interpret_sent(const Cqe& cqe, checker::Cqe& entry) {
  const WqeOpcode opcode = cqe.get<Cqe::send_opcode>();
  entry.means.opcode = verbs::wc_number(mellanox::completed_as(opcode));
  if (opcode != WqeOpcode::send_with_imm && opcode != WqeOpcode::rdma_write_with_imm) {
    entry.defined |= wc_field::flags;
  }
  const bool is_atomic = opcode == WqeOpcode::compare_swap || opcode == WqeOpcode::fetch_add;
  if (!is_atomic && opcode != WqeOpcode::rdma_read) return;
  entry.means.length = is_atomic ? atomic_result_bytes : cqe.get<Cqe::byte_count>();
  entry.defined |= wc_field::length;
}

void interpret_received(const Cqe& cqe, checker::Cqe& entry) {
  const ReceiveOpcode opcode = cqe.get<Cqe::receive_opcode>();
  const bool is_write = opcode == ReceiveOpcode::rdma_write_with_imm;
  verbs::WorkCompletion& means = entry.means;
  means.opcode = verbs::wc_number(is_write ? hca::CompletionOpcode::recv_rdma_with_imm
                                           : hca::CompletionOpcode::recv);
  means.length = cqe.get<Cqe::byte_count>();
  means.flags = cqe.get<Cqe::grh>() ? wc_flag::grh : 0;
  entry.defined |= wc_field::length | wc_field::flags;
  if (is_write || opcode == ReceiveOpcode::send_with_imm) {
    means.flags |= wc_flag::with_imm;
    means.immediate = cqe.get<Cqe::immediate>();
    entry.defined |= wc_field::immediate;
  } else if (opcode == ReceiveOpcode::send_with_inv) {
    means.flags |= wc_flag::with_inv;
    means.invalidated = raw(cqe.get<Cqe::invalidated_key>());
    entry.defined |= wc_field::invalidated;
  }
}

void interpret_source(const Cqe& cqe, bool timestamps, checker::Cqe& entry) {
  entry.means.source_qpn = raw(cqe.get<Cqe::source_qpn>());
  entry.means.path_bits = cqe.get<Cqe::path_bits>();
  entry.defined |= wc_field::source_qpn | wc_field::path_bits;
  // An immediate takes the place of the P_Key's index.
  if (cqe.get<Cqe::receive_opcode>() == ReceiveOpcode::send) {
    entry.means.pkey_index = cqe.get<Cqe::pkey_index>();
    entry.defined |= wc_field::pkey_index;
  }
  if (timestamps) return;
  entry.means.source_lid = raw(cqe.get<Cqe::source_lid>());
  entry.means.service_level = cqe.get<Cqe::service_level>();
  entry.defined |= wc_field::source_lid | wc_field::service_level;
}

}  // namespace

void interpret_send(SendFormat format, const SendAnatomy& anatomy, checker::Wqe& wqe) {
  using checker::bit_of;
  using checker::Role;
  interpret_control(ControlSegment::from(view(wqe.bytes)), wqe.says);
  for (const Segment& segment : anatomy.segments) {
    const bool is_header = format.raw_headers && segment.kind == Segment::Kind::inline_data;
    if (!is_header) interpret_segment(segment, wqe);
  }
  if (!format.raw_headers) return;
  wqe.unsaid = bit_of(Role::solicited) | bit_of(Role::fence) | bit_of(Role::immediate) |
               bit_of(Role::destination_qpn) | bit_of(Role::destination_qkey) |
               bit_of(Role::destination_path);
}

verbs::SgeList scatter_list_in(ConstBytes bytes) {
  verbs::SgeList sges;
  for (; bytes.size() >= DataSegment::size; bytes = bytes.subspan(DataSegment::size)) {
    const verbs::Sge sge = sge_in(DataSegment::from(bytes));
    if (sge.lkey == DataSegment::end_of_list) break;
    sges.push_back(sge);
  }
  return sges;
}

checker::Cqe interpret_cqe(const Cqe& cqe, bool is_datagram, bool timestamps) {
  checker::Cqe entry;
  entry.bytes.assign(cqe.bytes.begin(), cqe.bytes.end());
  entry.silent = cqe.get<Cqe::opcode>() == Cqe::resize_opcode;
  if (entry.silent) return entry;

  entry.means.qpn = raw(cqe.get<Cqe::qpn>());
  entry.defined = wc_field::status | wc_field::qpn;
  if (cqe.get<Cqe::opcode>() == Cqe::error_opcode) {
    const auto error = ErrorCqe::from(cqe.bytes);
    entry.means.status = verbs::wc_number(status_of(error.get<ErrorCqe::syndrome>()));
    entry.means.vendor_error = error.get<ErrorCqe::vendor_syndrome>();
    entry.defined |= wc_field::vendor_error;
    return entry;
  }
  entry.means.status = verbs::wc_number(hca::Status::success);
  entry.defined |= wc_field::opcode;
  if (cqe.get<Cqe::is_send>()) {
    interpret_sent(cqe, entry);
  } else {
    interpret_received(cqe, entry);
    if (is_datagram) interpret_source(cqe, timestamps, entry);
  }
  return entry;
}

}  // namespace hcasim::mlx4::inspection
