#include "fabric/ib/headers.h"

#include <utility>

#include "fabric/ib/framing.h"
#include "fabric/ib/layouts.h"
#include "sim/invariant.h"

namespace hcasim::fabric::ib {
namespace {

// From the start of the BTH to the payload.
constexpr std::uint32_t transport_size(OpcodeInfo info) {
  std::uint32_t size = Bth::size;
  if (info.has_deth()) size += Deth::size;
  if (info.has_xrceth()) size += XrcEth::size;
  if (info.has_reth()) size += Reth::size;
  if (info.has_atomiceth()) size += AtomicEth::size;
  if (info.has_aeth()) size += Aeth::size;
  if (info.has_atomicacketh()) size += AtomicAckEth::size;
  if (info.has_immdt()) size += ImmDt::size;
  if (info.has_ieth()) size += Ieth::size;
  return size;
}

constexpr std::uint32_t routing_size(bool global) { return Lrh::size + (global ? Grh::size : 0); }

OpcodeInfo opcode_info(const Headers& headers) {
  OpcodeInfo info{headers.transport, headers.operation, headers.position};
  if (ends_message(headers.position)) {
    invariant(!headers.immediate || !headers.invalidate_key, "no opcode has both ImmDt and IETH");
    if (headers.immediate) info.extra = Extra::immediate;
    if (headers.invalidate_key) info.extra = Extra::invalidate;
  }
  return info;
}

Lrh make_lrh(const Headers& headers, const Packet& packet) {
  Lrh lrh;
  lrh.set<Lrh::virtual_lane>(headers.virtual_lane & Lrh::virtual_lane::max);
  lrh.set<Lrh::service_level>(headers.service_level & Lrh::service_level::max);
  lrh.set<Lrh::next_header>(headers.grh ? NextHeader::grh : NextHeader::bth);
  lrh.set<Lrh::dlid>(headers.destination);
  lrh.set<Lrh::packet_words>(packet_size(packet) / 4);
  lrh.set<Lrh::slid>(headers.source);
  return lrh;
}

Grh make_grh(const GlobalRoute& route, const Packet& packet) {
  Grh grh;
  grh.set<Grh::version>(Grh::ip_version);
  grh.set<Grh::traffic_class>(route.traffic_class);
  grh.set<Grh::flow_label>(route.flow_label & Grh::flow_label::max);
  grh.set<Grh::payload_length>(packet_size(packet) - routing_size(true));
  grh.set<Grh::next_header>(Grh::bth_follows);
  grh.set<Grh::hop_limit>(route.hop_limit);
  grh.set<Grh::sgid_prefix>(route.source.prefix);
  grh.set<Grh::sgid_guid>(route.source.guid);
  grh.set<Grh::dgid_prefix>(route.destination.prefix);
  grh.set<Grh::dgid_guid>(route.destination.guid);
  return grh;
}

Bth make_bth(const Headers& headers, std::uint8_t opcode, const Packet& packet) {
  Bth bth;
  bth.set<Bth::opcode>(opcode);
  bth.set<Bth::solicited>(headers.solicited);
  bth.set<Bth::migrated>(headers.migrated);
  bth.set<Bth::pad_count>(pad_for(packet.payload_size));
  bth.set<Bth::pkey>(headers.pkey);
  bth.set<Bth::dest_qp>(headers.dest_qp & Bth::dest_qp::max);
  bth.set<Bth::ack_request>(headers.ack_request);
  bth.set<Bth::psn>(headers.psn & psn_mask);
  return bth;
}

// Lays extension headers down one after another.
struct Writer {
  // The next header has these fields, with these values cut to their widths.
  template <typename First, typename... Rest>
  void fields(typename First::Type first, typename Rest::Type... rest) {
    typename First::Owner header;
    header.template set<First>(first & First::max);
    (header.template set<Rest>(rest & Rest::max), ...);
    room = header.store(room);
  }

  Bytes room;
};

// Picks extension headers up one after another.
struct Reader {
  template <typename Header>
  Header take() {
    const Header header = Header::from(left);
    left = left.subspan(Header::size);
    return header;
  }

  template <typename First, typename... Rest>
  void fields(typename First::Type& first, typename Rest::Type&... rest) {
    const auto header = take<typename First::Owner>();
    first = header.template get<First>();
    ((rest = header.template get<Rest>()), ...);
  }

  ConstBytes left;
};

// The order and contents of the extension headers, for a Writer and a Reader alike.
template <typename Cursor, typename AnyHeaders>
void transfer_extensions(Cursor& cursor, OpcodeInfo info, AnyHeaders& headers) {
  if (info.has_deth()) {
    cursor.template fields<Deth::qkey, Deth::source_qp>(headers.qkey, headers.source_qp);
  }
  if (info.has_xrceth()) cursor.template fields<XrcEth::srq>(headers.xrc_srq);
  if (info.has_reth()) {
    cursor.template fields<Reth::address, Reth::rkey, Reth::dma_length>(
        headers.address, headers.rkey, headers.dma_length);
  }
  if (info.has_atomiceth()) {
    cursor.template fields<AtomicEth::address, AtomicEth::rkey, AtomicEth::swap_or_add,
                           AtomicEth::compare>(headers.address, headers.rkey, headers.swap_or_add,
                                               headers.compare);
  }
  if (info.has_aeth())
    cursor.template fields<Aeth::syndrome, Aeth::msn>(headers.syndrome, headers.msn);
  if (info.has_atomicacketh()) cursor.template fields<AtomicAckEth::original>(headers.original);
  if (info.has_immdt()) cursor.template fields<ImmDt::immediate>(*headers.immediate);
  if (info.has_ieth()) cursor.template fields<Ieth::rkey>(*headers.invalidate_key);
}

bool read_lrh(const Lrh& lrh, const Packet& packet, Headers& headers) {
  headers.virtual_lane = lrh.get<Lrh::virtual_lane>();
  headers.service_level = lrh.get<Lrh::service_level>();
  headers.destination = lrh.get<Lrh::dlid>();
  headers.source = lrh.get<Lrh::slid>();
  return lrh.get<Lrh::version>() == 0 && lrh.get<Lrh::next_header>() >= NextHeader::bth &&
         lrh.get<Lrh::packet_words>() * 4 == packet_size(packet);
}

bool read_grh(const Grh& grh, const Packet& packet, Headers& headers) {
  headers.grh = {.source = {grh.get<Grh::sgid_prefix>(), grh.get<Grh::sgid_guid>()},
                 .destination = {grh.get<Grh::dgid_prefix>(), grh.get<Grh::dgid_guid>()},
                 .flow_label = grh.get<Grh::flow_label>(),
                 .traffic_class = grh.get<Grh::traffic_class>(),
                 .hop_limit = grh.get<Grh::hop_limit>()};
  return grh.get<Grh::version>() == Grh::ip_version &&
         grh.get<Grh::next_header>() == Grh::bth_follows &&
         grh.get<Grh::payload_length>() == packet_size(packet) - routing_size(true);
}

bool read_bth(const Bth& bth, OpcodeInfo info, const Packet& packet, Headers& headers) {
  headers.transport = info.transport;
  headers.operation = info.operation;
  headers.position = info.position;
  if (info.has_immdt()) headers.immediate.emplace();
  if (info.has_ieth()) headers.invalidate_key.emplace();
  headers.solicited = bth.get<Bth::solicited>();
  headers.migrated = bth.get<Bth::migrated>();
  headers.pkey = bth.get<Bth::pkey>();
  headers.dest_qp = bth.get<Bth::dest_qp>();
  headers.ack_request = bth.get<Bth::ack_request>();
  headers.psn = bth.get<Bth::psn>();
  return bth.get<Bth::version>() == 0 && bth.get<Bth::pad_count>() == pad_for(packet.payload_size);
}

bool holds_its_payload(const Packet& packet) {
  return packet.payload_size <= (packet.payload ? sim::Buffer::capacity : 0);
}

bool read_headers(const Packet& packet, Headers& headers) {
  // The array is long enough for any headers, so their length can be checked afterwards.
  Reader reader{packet.header};
  const auto lrh = reader.take<Lrh>();
  const bool global = lrh.get<Lrh::next_header>() == NextHeader::grh;
  if (!read_lrh(lrh, packet, headers)) return false;
  if (global && !read_grh(reader.take<Grh>(), packet, headers)) return false;

  const auto bth = reader.take<Bth>();
  const std::optional<OpcodeInfo> info = describe(bth.get<Bth::opcode>());
  if (!info || !read_bth(bth, *info, packet, headers)) return false;
  if (packet.header_size != routing_size(global) + transport_size(*info)) return false;
  transfer_extensions(reader, *info, headers);
  return info->has_payload() || packet.payload_size == 0;
}

}  // namespace

Packet encode(const Headers& headers, sim::BufferRef payload, std::uint32_t size) {
  const OpcodeInfo info = opcode_info(headers);
  const std::optional<std::uint8_t> opcode = opcode_for(info);
  invariant(opcode.has_value(), "a packet to be sent has an opcode");

  const std::uint32_t header_size = routing_size(headers.grh.has_value()) + transport_size(info);
  Packet packet{.header_size = static_cast<std::uint8_t>(header_size),
                .payload_size = size,
                .payload = std::move(payload)};
  invariant(holds_its_payload(packet), "a payload lies within its buffer");

  Bytes room = make_lrh(headers, packet).store(packet.header);
  if (headers.grh) room = make_grh(*headers.grh, packet).store(room);
  Writer writer{make_bth(headers, *opcode, packet).store(room)};
  transfer_extensions(writer, info, headers);
  return packet;
}

std::optional<Headers> decode(const Packet& packet) {
  std::optional<Headers> headers{std::in_place};
  if (!holds_its_payload(packet) || !read_headers(packet, *headers)) headers.reset();
  return headers;
}

}  // namespace hcasim::fabric::ib
