#include "fabric/framing.h"

#include "fabric/ib/headers.h"
#include "fabric/iwarp/fpdu.h"
#include "fabric/iwarp/segment.h"

namespace hcasim::fabric::framing {
namespace {

std::optional<PacketKind> infiniband_kind(const Packet& packet) {
  const std::optional<ib::Headers> headers = ib::decode(packet);
  if (!headers) return std::nullopt;
  switch (headers->operation) {
    case ib::Operation::send:
      return headers->invalidate_key ? PacketKind::send_with_inv : PacketKind::send;
    case ib::Operation::write: return PacketKind::write;
    case ib::Operation::read_request: return PacketKind::read_request;
    case ib::Operation::read_response: return PacketKind::read_response;
    case ib::Operation::ack:
    case ib::Operation::atomic_ack:
      return ib::ack_kind(headers->syndrome) == ib::AckKind::ack ? PacketKind::ack
                                                                 : PacketKind::nak;
    case ib::Operation::compare_swap:
    case ib::Operation::fetch_add: return PacketKind::atomic;
  }
  return std::nullopt;
}

PacketKind fpdu_kind(const iwarp::Fpdu& fpdu) {
  switch (fpdu.message) {
    case iwarp::Message::write: return PacketKind::write;
    case iwarp::Message::read_request: return PacketKind::read_request;
    case iwarp::Message::read_response: return PacketKind::read_response;
    case iwarp::Message::terminate: return PacketKind::nak;
    default:
      return invalidates(fpdu.message) && fpdu.last ? PacketKind::send_with_inv : PacketKind::send;
  }
}

std::optional<PacketKind> iwarp_kind(const Packet& packet) {
  const auto decoded = iwarp::decode_fpdu(packet);
  if (const auto* fpdu = std::get_if<iwarp::Fpdu>(&decoded)) return fpdu_kind(*fpdu);
  const std::optional<iwarp::Segment> segment = iwarp::decode_segment(packet);
  const bool only_acknowledges = segment && !segment->syn && !segment->fin && !segment->reset &&
                                 iwarp::stream_size(packet) == 0;
  return only_acknowledges ? std::optional{PacketKind::ack} : std::nullopt;
}

}  // namespace

std::optional<PacketKind> kind_of(const Packet& packet) {
  return packet.protocol == Protocol::iwarp ? iwarp_kind(packet) : infiniband_kind(packet);
}

}  // namespace hcasim::fabric::framing
