#pragma once

#include <cstdint>
#include <variant>

#include "fabric/iwarp/cause.h"
#include "fabric/iwarp/framing.h"

namespace hcasim::fabric::iwarp {

// RDMAP's opcodes.
enum class Message : std::uint8_t {
  write,
  read_request,
  read_response,
  send,
  send_with_inv,
  solicited_send,
  solicited_send_with_inv,
  terminate,
};

constexpr bool is_tagged(Message message) {
  return message == Message::write || message == Message::read_response;
}
constexpr bool invalidates(Message message) {
  return message == Message::send_with_inv || message == Message::solicited_send_with_inv;
}
constexpr bool solicits(Message message) {
  return message == Message::solicited_send || message == Message::solicited_send_with_inv;
}
constexpr Message send_message(bool invalidate, bool solicited) {
  return static_cast<Message>(raw(Message::send) + (invalidate ? 1 : 0) + (solicited ? 2 : 0));
}

// Of an FPDU that fills a segment.
constexpr std::uint32_t max_payload(Message message) {
  return max_segment_size - Control::size - (is_tagged(message) ? Tagged::size : Untagged::size) -
         mpa_crc_size;
}

struct ReadRequest {
  bool operator==(const ReadRequest&) const = default;

  std::uint32_t sink_stag = 0;
  std::uint64_t sink_offset = 0;
  std::uint32_t length = 0;
  std::uint32_t source_stag = 0;
  std::uint64_t source_offset = 0;
};

// What an FPDU's DDP and RDMAP headers say.
struct Fpdu {
  bool operator==(const Fpdu&) const = default;

  Message message = Message::send;
  bool last = true;
  std::uint32_t stag = 0;    // of the tagged buffer, or the one to invalidate
  std::uint64_t offset = 0;  // in the tagged buffer, or in the message
  std::uint32_t msn = 0;     // if untagged
  ReadRequest read;
  Cause cause{};  // of a Terminate
};

// These return a packet that has yet to be addressed.
Packet encode(const Fpdu& fpdu, sim::BufferRef payload = nullptr, std::uint32_t payload_size = 0);
// It quotes the headers of `offender`, if there is one.
Packet encode_terminate(Cause cause, const Packet* offender, sim::BufferPool& buffers);

// The headers, or what is wrong with them.
std::variant<Fpdu, Cause> decode_fpdu(const Packet& packet);

}  // namespace hcasim::fabric::iwarp
