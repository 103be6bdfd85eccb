#include "driver_shim/mellanox/work_requests.h"

#include <algorithm>
#include <bit>

#include "driver_shim/mellanox/paths.h"
#include "driver_shim/verbs/specs.h"
#include "fabric/ib/layouts.h"

namespace hcasim::mellanox {

using hca::CompletionOpcode;
using hca::Opcode;
using verbs::SendRequest;

bool has_immediate(Opcode opcode) {
  return opcode == Opcode::send_with_imm || opcode == Opcode::rdma_write_with_imm;
}

bool is_write(Opcode opcode) {
  return opcode == Opcode::rdma_write || opcode == Opcode::rdma_write_with_imm;
}

DatagramSegment datagram_segment(const verbs::Destination& to, hca::Pd pd) {
  DatagramSegment segment;
  segment.set<DatagramSegment::port>(1);
  segment.set<DatagramSegment::pd>(pd);
  set_path(segment, to.path);
  segment.set<DatagramSegment::remote_qpn>(to.qpn);
  segment.set<DatagramSegment::qkey>(to.qkey);
  return segment;
}

RemoteAddressSegment remote_address_segment(const verbs::RemoteAddress& remote) {
  RemoteAddressSegment segment;
  segment.set<RemoteAddressSegment::address>(remote.address);
  segment.set<RemoteAddressSegment::rkey>(remote.rkey);
  return segment;
}

DataSegment data_segment(const verbs::Sge& sge) {
  DataSegment segment;
  segment.set<DataSegment::byte_count>(sge.length);
  segment.set<DataSegment::lkey>(sge.lkey);
  segment.set<DataSegment::address>(sge.address);
  return segment;
}

AtomicSegment atomic_segment(const SendRequest& request) {
  AtomicSegment segment;
  segment.set<AtomicSegment::swap_or_add>(request.swap_or_add);
  segment.set<AtomicSegment::compare>(request.opcode == Opcode::compare_swap ? request.compare : 0);
  return segment;
}

fabric::Packet mad_headers(const SendRequest& request, hca::Lid source, std::uint32_t psn) {
  namespace ib = fabric::ib;
  ib::Headers headers{.destination = request.destination.path.dlid,
                      .source = source,
                      .service_level = request.destination.path.service_level,
                      .transport = ib::Transport::ud,
                      .solicited = request.solicited,
                      .migrated = false,
                      .dest_qp = raw(request.destination.qpn),
                      .psn = psn,
                      .qkey = request.destination.qkey,
                      .source_qp = raw(verbs::general_services_qpn)};
  if (has_immediate(request.opcode)) headers.immediate = request.immediate;
  fabric::Packet packet = ib::encode(headers);

  const auto payload = static_cast<std::uint32_t>(verbs::total_length(request.local));
  const std::uint32_t padded = round_up(payload, 4);
  auto lrh = ib::Lrh::from(packet.header);
  auto bth = ib::Bth::from(ConstBytes{packet.header}.subspan(ib::Lrh::size));
  lrh.set<ib::Lrh::packet_words>((lrh.get<ib::Lrh::packet_words>() + padded / 4) &
                                 ib::Lrh::packet_words::max);
  bth.set<ib::Bth::pad_count>(padded - payload);
  bth.store(lrh.store(packet.header));
  return packet;
}

std::uint8_t log2_up(std::uint32_t value) {
  return static_cast<std::uint8_t>(std::bit_width(std::max(value, 1U) - 1));
}

bool lengths_fit(const verbs::SgeList& sges) {
  return std::ranges::all_of(
      sges, [](const verbs::Sge& sge) { return sge.length <= DataSegment::byte_count::max; });
}

void write_scatter_list(host::SimulatedAddressSpace& memory, host::VirtualAddress address,
                        std::uint32_t room, const verbs::SgeList& sges) {
  std::uint32_t offset = 0;
  const auto append = [&](const verbs::Sge& sge) {
    memory.write(address + offset, data_segment(sge).bytes);
    offset += DataSegment::size;
  };
  for (const verbs::Sge& sge : sges) append(sge);
  if (offset < room) append({.lkey = DataSegment::end_of_list});
}

CompletionOpcode completed_as(WqeOpcode opcode) {
  switch (opcode) {
    case WqeOpcode::rdma_write:
    case WqeOpcode::rdma_write_with_imm: return CompletionOpcode::rdma_write;
    case WqeOpcode::rdma_read: return CompletionOpcode::rdma_read;
    case WqeOpcode::compare_swap: return CompletionOpcode::compare_swap;
    case WqeOpcode::fetch_add: return CompletionOpcode::fetch_add;
    case WqeOpcode::bind_mw: return CompletionOpcode::bind_mw;
    case WqeOpcode::fast_reg: return CompletionOpcode::fast_reg;
    case WqeOpcode::local_inv: return CompletionOpcode::local_inv;
    default: return CompletionOpcode::send;
  }
}

bool fields_fit(const SendRequest& request) {
  const verbs::Destination& to = request.destination;
  return to.path.service_level <= DatagramSegment::service_level::max &&
         raw(to.qpn) <= DatagramSegment::remote_qpn::max && lengths_fit(request.local);
}

}  // namespace hcasim::mellanox
