#include "fabric/iwarp/start_frame.h"

#include <algorithm>
#include <string_view>

#include "fabric/iwarp/framing.h"

namespace hcasim::fabric::iwarp {
namespace {

constexpr std::string_view request_text = "MPA ID Req Frame";
constexpr std::string_view reply_text = "MPA ID Rep Frame";
constexpr std::uint8_t mpa_revision = 2;
constexpr std::size_t max_private_length = 512;

bool starts_with(ConstBytes bytes, std::string_view text) {
  return std::ranges::equal(bytes.first(text.size()), text);
}

bool is_supported(const MpaStart& start) {
  return start.get<MpaStart::revision>() == mpa_revision && start.get<MpaStart::enhanced>() &&
         !start.get<MpaStart::markers>() && start.get<MpaStart::peer_to_peer>() &&
         start.get<MpaStart::ready_by_read>();
}

}  // namespace

Packet encode(const StartFrame& frame, sim::BufferPool& buffers) {
  const std::size_t private_length = MpaStart::depths_size + frame.private_data.size();
  invariant(private_length <= max_private_length, "private data fits an MPA frame");
  MpaStart start;
  std::ranges::copy(frame.kind == StartFrame::Kind::request ? request_text : reply_text,
                    start.bytes.begin());
  start.set<MpaStart::crc>(true);
  start.set<MpaStart::reject>(frame.kind == StartFrame::Kind::rejection);
  start.set<MpaStart::enhanced>(true);
  start.set<MpaStart::revision>(mpa_revision);
  start.set<MpaStart::private_length>(private_length);
  start.set<MpaStart::peer_to_peer>(true);
  start.set<MpaStart::ird>(std::min<std::uint32_t>(frame.ird, MpaStart::ird::max));
  start.set<MpaStart::ready_by_read>(true);
  start.set<MpaStart::ord>(std::min<std::uint32_t>(frame.ord, MpaStart::ord::max));

  Packet packet{
      .payload_size = MpaStart::size + static_cast<std::uint32_t>(frame.private_data.size()),
      .payload = buffers.take()};
  std::ranges::copy(frame.private_data, start.store(packet.payload->bytes()).begin());
  return packet;
}

std::optional<StartFrame> decode_start_frame(const Packet& packet) {
  const ConstBytes bytes = packet.payload_bytes();
  if (holds_fpdu(packet) || bytes.size() < MpaStart::size) return std::nullopt;
  const MpaStart start = MpaStart::from(bytes);
  const ConstBytes private_data = bytes.subspan(MpaStart::size);
  const std::size_t private_length = start.get<MpaStart::private_length>();
  if (!is_supported(start) || private_length > max_private_length) return std::nullopt;
  if (private_length != MpaStart::depths_size + private_data.size()) return std::nullopt;

  StartFrame frame{.ird = start.get<MpaStart::ird>(),
                   .ord = start.get<MpaStart::ord>(),
                   .private_data = {private_data.begin(), private_data.end()}};
  if (starts_with(bytes, request_text)) return frame;
  if (!starts_with(bytes, reply_text)) return std::nullopt;
  frame.kind =
      start.get<MpaStart::reject>() ? StartFrame::Kind::rejection : StartFrame::Kind::acceptance;
  return frame;
}

}  // namespace hcasim::fabric::iwarp
