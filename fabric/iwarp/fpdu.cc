#include "fabric/iwarp/fpdu.h"

#include <algorithm>
#include <utility>

namespace hcasim::fabric::iwarp {
namespace {

constexpr std::uint8_t protocol_version = 1;
constexpr std::uint32_t untagged_size = Control::size + Untagged::size;

constexpr std::uint32_t queue_of(Message message) {
  if (message == Message::read_request) return 1;
  return message == Message::terminate ? 2 : 0;
}

constexpr std::uint32_t headers_size(Message message) {
  if (is_tagged(message)) return Control::size + Tagged::size;
  if (message == Message::read_request) return untagged_size + ReadHeader::size;
  return untagged_size + (message == Message::terminate ? TerminateHeader::size : 0);
}
static_assert(stream_offset + headers_size(Message::read_request) <= Packet::header_capacity);

Control control_header(const Fpdu& fpdu, std::uint32_t payload_size) {
  Control header;
  header.set<Control::length>(headers_size(fpdu.message) - Control::length_size + payload_size);
  header.set<Control::tagged>(is_tagged(fpdu.message));
  header.set<Control::last>(fpdu.last);
  header.set<Control::ddp_version>(protocol_version);
  header.set<Control::rdmap_version>(protocol_version);
  header.set<Control::opcode>(raw(fpdu.message));
  return header;
}

Bytes store_ddp_header(const Fpdu& fpdu, Bytes place) {
  if (is_tagged(fpdu.message)) {
    Tagged header;
    header.set<Tagged::stag>(fpdu.stag);
    header.set<Tagged::offset>(fpdu.offset);
    return header.store(place);
  }
  Untagged header;
  header.set<Untagged::invalidate_stag>(fpdu.stag);
  header.set<Untagged::queue>(queue_of(fpdu.message));
  header.set<Untagged::msn>(fpdu.msn);
  header.set<Untagged::offset>(fpdu.offset);
  return header.store(place);
}

ReadHeader read_header(const ReadRequest& read) {
  ReadHeader header;
  header.set<ReadHeader::sink_stag>(read.sink_stag);
  header.set<ReadHeader::sink_offset>(read.sink_offset);
  header.set<ReadHeader::length>(read.length);
  header.set<ReadHeader::source_stag>(read.source_stag);
  header.set<ReadHeader::source_offset>(read.source_offset);
  return header;
}

ReadRequest read_request_in(const ReadHeader& header) {
  return {.sink_stag = header.get<ReadHeader::sink_stag>(),
          .sink_offset = header.get<ReadHeader::sink_offset>(),
          .length = header.get<ReadHeader::length>(),
          .source_stag = header.get<ReadHeader::source_stag>(),
          .source_offset = header.get<ReadHeader::source_offset>()};
}

TerminateHeader terminate_header(Cause cause, std::uint32_t quoted_size) {
  TerminateHeader header;
  header.set<TerminateHeader::cause>(raw(cause));
  header.set<TerminateHeader::has_length>(quoted_size != 0);
  header.set<TerminateHeader::has_ddp_header>(quoted_size != 0);
  header.set<TerminateHeader::has_read_header>(quoted_size == headers_size(Message::read_request));
  return header;
}

std::optional<Cause> check_control(const Control& control, std::size_t headers,
                                   std::size_t payload) {
  const bool tagged = control.get<Control::tagged>();
  const Message message{control.get<Control::opcode>()};
  if (control.get<Control::ddp_version>() != protocol_version) {
    return tagged ? Cause::tagged_version : Cause::untagged_version;
  }
  if (control.get<Control::rdmap_version>() != protocol_version) return Cause::rdmap_version;
  if (message > Message::terminate || is_tagged(message) != tagged) return Cause::unexpected_opcode;
  const bool adds_up = headers == headers_size(message) &&
                       Control::length_size + control.get<Control::length>() == headers + payload;
  return adds_up ? std::nullopt : std::optional{Cause::length_mismatch};
}

}  // namespace

Packet encode(const Fpdu& fpdu, sim::BufferRef payload, std::uint32_t payload_size) {
  Packet packet{
      .header_size = static_cast<std::uint8_t>(stream_offset + headers_size(fpdu.message)),
      .payload_size = payload_size,
      .payload = std::move(payload)};
  Bytes rest = Bytes{packet.header}.subspan(stream_offset);
  rest = store_ddp_header(fpdu, control_header(fpdu, payload_size).store(rest));
  if (fpdu.message == Message::read_request) read_header(fpdu.read).store(rest);
  if (fpdu.message == Message::terminate) terminate_header(fpdu.cause, payload_size).store(rest);
  return packet;
}

Packet encode_terminate(Cause cause, const Packet* offender, sim::BufferPool& buffers) {
  const Fpdu fpdu{.message = Message::terminate, .msn = 1, .cause = cause};
  if (offender == nullptr || !holds_fpdu(*offender)) return encode(fpdu);
  const ConstBytes quoted = offender->header_bytes().subspan(stream_offset);
  sim::BufferRef payload = buffers.take();
  std::ranges::copy(quoted, payload->bytes().begin());
  return encode(fpdu, std::move(payload), static_cast<std::uint32_t>(quoted.size()));
}

std::variant<Fpdu, Cause> decode_fpdu(const Packet& packet) {
  if (!holds_fpdu(packet)) return Cause::length_mismatch;
  const ConstBytes bytes = packet.header_bytes().subspan(stream_offset);
  const Control control = Control::from(bytes);
  if (const auto cause = check_control(control, bytes.size(), packet.payload_size)) return *cause;

  Fpdu fpdu{.message = Message{control.get<Control::opcode>()},
            .last = control.get<Control::last>()};
  if (is_tagged(fpdu.message)) {
    const Tagged header = Tagged::from(bytes.subspan(Control::size));
    fpdu.stag = header.get<Tagged::stag>();
    fpdu.offset = header.get<Tagged::offset>();
    return fpdu;
  }

  const Untagged header = Untagged::from(bytes.subspan(Control::size));
  if (header.get<Untagged::queue>() != queue_of(fpdu.message)) return Cause::invalid_queue;
  fpdu.stag = header.get<Untagged::invalidate_stag>();
  fpdu.offset = header.get<Untagged::offset>();
  fpdu.msn = header.get<Untagged::msn>();
  const ConstBytes rest = bytes.subspan(untagged_size);
  if (fpdu.message == Message::read_request) fpdu.read = read_request_in(ReadHeader::from(rest));
  if (fpdu.message == Message::terminate) {
    fpdu.cause = Cause{TerminateHeader::from(rest).get<TerminateHeader::cause>()};
  }
  return fpdu;
}

}  // namespace hcasim::fabric::iwarp
