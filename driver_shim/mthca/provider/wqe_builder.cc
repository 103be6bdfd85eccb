#include "driver_shim/mthca/provider/wqe_builder.h"

#include "driver_shim/mellanox/work_requests.h"

namespace hcasim::mthca::provider {
namespace {

using verbs::SendRequest;

void append(WqeBytes& wqe, ConstBytes bytes) { wqe.insert(wqe.end(), bytes.begin(), bytes.end()); }

// Returns the room for the data, which is zeroed.
Bytes append_inline(WqeBytes& wqe, std::size_t length) {
  InlineSegment header;
  header.set<InlineSegment::is_inline>(true);
  header.set<InlineSegment::byte_count>(static_cast<std::uint32_t>(length));
  append(wqe, header.bytes);
  const std::size_t begin = wqe.size();
  wqe.resize(round_up(begin + length, wqe_unit_bytes));
  return {wqe.data() + begin, length};
}

void append_inline_data(WqeBytes& wqe, const verbs::SgeList& sges,
                        const host::SimulatedAddressSpace& memory) {
  Bytes room = append_inline(wqe, verbs::total_length(sges));
  for (const verbs::Sge& sge : sges) {
    memory.read(host::VirtualAddress{sge.address}, room.first(sge.length));
    room = room.subspan(sge.length);
  }
}

// Tavor would take an empty segment for one of 2 GiB.
void append_gather_list(WqeBytes& wqe, const verbs::SgeList& sges) {
  for (const verbs::Sge& sge : sges) {
    if (sge.length != 0) append(wqe, mellanox::data_segment(sge).bytes);
  }
}

void append_destination(WqeBytes& wqe, const verbs::Destination& to, const WqeSetting& setting,
                        host::SimulatedAddressSpace& memory) {
  DatagramSegment segment = mellanox::datagram_segment(to, setting.qp.pd);
  segment.set<DatagramSegment::static_rate>(to.path.static_rate);
  auto vector = AddressVector::from(segment.bytes);
  vector.set<AddressVector::max_message>(AddressVector::two_kib);
  if (!setting.vector) {
    vector.store(segment.bytes);
    return append(wqe, segment.bytes);
  }
  memory.write(host::VirtualAddress{setting.vector->address}, vector.bytes);
  TavorDatagramSegment pointer;
  pointer.set<TavorDatagramSegment::lkey>(setting.vector->lkey);
  pointer.set<TavorDatagramSegment::vector>(setting.vector->address);
  pointer.set<TavorDatagramSegment::remote_qpn>(to.qpn);
  pointer.set<TavorDatagramSegment::qkey>(to.qkey);
  append(wqe, pointer.bytes);
}

NextSegment first_segment(const SendRequest& request) {
  NextSegment segment;
  segment.set<NextSegment::signalled>(request.signaled);
  segment.set<NextSegment::solicited>(request.solicited);
  segment.set<NextSegment::is_send>(true);
  if (mellanox::has_immediate(request.opcode)) {
    segment.set<NextSegment::immediate>(request.immediate);
  }
  return segment;
}

WqeBytes build_mlx(const SendRequest& request, const WqeSetting& setting) {
  MlxSegment mlx;
  mlx.set<MlxSegment::service_level>(request.destination.path.service_level);
  mlx.set<MlxSegment::signalled>(request.signaled);
  mlx.set<MlxSegment::remote_lid>(request.destination.path.dlid);
  const fabric::Packet packet = mellanox::mad_headers(request, setting.lid, setting.counter);

  WqeBytes wqe;
  append(wqe, mlx.bytes);
  std::ranges::copy(packet.header_bytes(),
                    append_inline(wqe, packet.header_bytes().size()).begin());
  append_gather_list(wqe, request.local);
  append_inline(wqe, mellanox::icrc_bytes);
  return wqe;
}

}  // namespace

WqeBytes build_send(const SendRequest& request, const WqeSetting& setting,
                    host::SimulatedAddressSpace& memory) {
  if (setting.qp.role == verbs::QpRole::general_services) return build_mlx(request, setting);
  const hca::Opcode opcode = request.opcode;
  WqeBytes wqe;
  append(wqe, first_segment(request).bytes);
  if (opcode == hca::Opcode::nop) return wqe;

  if (setting.qp.service == hca::Service::ud) {
    append_destination(wqe, request.destination, setting, memory);
  }
  if (mellanox::is_write(opcode) || hca::is_read_or_atomic(opcode)) {
    append(wqe, mellanox::remote_address_segment(request.remote).bytes);
  }
  if (hca::is_atomic(opcode)) append(wqe, mellanox::atomic_segment(request).bytes);
  if (request.inline_data && !request.local.empty()) {
    append_inline_data(wqe, request.local, memory);
  } else {
    append_gather_list(wqe, request.local);
  }
  return wqe;
}

}  // namespace hcasim::mthca::provider
