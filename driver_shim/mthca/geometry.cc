#include "driver_shim/mthca/geometry.h"

#include <algorithm>
#include <bit>

#include "driver_shim/mellanox/work_requests.h"
#include "models/mthca/layouts/wqe.h"

namespace hcasim::mthca {
namespace {

using mellanox::log2_up;

// The headers, and the segment that stands for the ICRC.
constexpr std::uint32_t mlx_overhead_bytes = 4 * wqe_unit_bytes;

// Tavor follows links, so its rings may have any length.
verbs::RingShape ring_of(Chip chip, std::uint32_t requests, std::uint32_t wqe_bytes) {
  const bool is_exact = chip == Chip::tavor || requests == 0;
  return {log2_up(requests), log2_up(std::max(wqe_bytes, wqe_alignment)),
          is_exact ? requests : std::bit_ceil(requests)};
}

std::uint32_t receive_bytes(std::uint32_t sges) {
  return NextSegment::size + sges * DataSegment::size;
}

std::uint32_t bytes_before_data(hca::Service service, verbs::QpRole role) {
  if (role == verbs::QpRole::general_services) return NextSegment::size + mlx_overhead_bytes;
  return NextSegment::size + (service == hca::Service::ud ? DatagramSegment::size
                                                          : mellanox::RemoteAddressSegment::size);
}

}  // namespace

// The smallest stride also holds an atomic.
verbs::Result<QpGeometry> QpGeometry::of(Chip chip, hca::Service service, verbs::QpRole role,
                                         const verbs::QpCapacity& wanted) {
  const Limits limits = limits_of(chip);
  const std::uint32_t header = bytes_before_data(service, role);
  if (std::max(wanted.send_requests, wanted.receive_requests) > limits.max_wqes ||
      std::max(wanted.send_sges, wanted.receive_sges) > limits.max_sges ||
      wanted.inline_bytes > limits.max_wqe_bytes - header - InlineSegment::size) {
    return verbs::Errno::einval;
  }
  const std::uint32_t data =
      std::max(wanted.send_sges * DataSegment::size, wanted.inline_bytes + InlineSegment::size);
  const verbs::RingShape send = ring_of(chip, wanted.send_requests, header + data);
  const verbs::RingShape receive =
      ring_of(chip, wanted.receive_requests, receive_bytes(wanted.receive_sges));

  const std::uint32_t send_room = std::min(send.stride(), limits.max_wqe_bytes) - header;
  const std::uint32_t receive_room = receive.stride() - NextSegment::size;
  const bool takes_inline = role != verbs::QpRole::general_services;
  return QpGeometry{send,
                    receive,
                    {.send_requests = send.entries(),
                     .receive_requests = receive.entries(),
                     .send_sges = std::min(send_room / DataSegment::size, limits.max_sges),
                     .receive_sges = std::min(receive_room / DataSegment::size, limits.max_sges),
                     .inline_bytes = takes_inline ? send_room - InlineSegment::size : 0}};
}

std::uint32_t send_offset(const verbs::QpSpec& spec) {
  return static_cast<std::uint32_t>(round_up(spec.receive.bytes(), spec.send.stride()));
}

std::uint64_t buffer_bytes(const verbs::QpSpec& spec) {
  return send_offset(spec) + spec.send.bytes();
}

bool can_follow(Chip chip, const verbs::RingShape& ring) {
  constexpr std::uint8_t log_max_slots = 16;
  if (!ring.fits(log_max_slots, wqe_alignment, limits_of(chip).max_wqe_bytes)) return false;
  const std::uint32_t slots = ring.entries();
  return slots <= 1U << log_max_slots &&
         (chip == Chip::tavor || slots == 0 || std::has_single_bit(slots));
}

verbs::Result<verbs::RingShape> srq_shape(Chip chip, std::uint32_t requests, std::uint32_t sges) {
  const Limits limits = limits_of(chip);
  if (requests == 0 || requests > limits.max_wqes || sges > limits.max_srq_sges) {
    return verbs::Errno::einval;
  }
  return ring_of(chip, requests + 1, receive_bytes(sges));
}

}  // namespace hcasim::mthca
