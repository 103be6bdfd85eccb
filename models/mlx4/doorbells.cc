#include "models/mlx4/doorbells.h"

#include <algorithm>

#include "models/mlx4/layouts/wqe.h"

namespace hcasim::mlx4 {
namespace {

// The QP's number and the WQE's size are in the control segment's first two words.
constexpr std::uint32_t blueflame_header_bytes = 8;

hca::DoorbellPage page_at(std::uint64_t offset) {
  return hca::DoorbellPage{static_cast<std::uint32_t>(offset % uar_area_bytes / uar_page_bytes)};
}

std::optional<hca::Eqn> eq_at(std::uint64_t offset) {
  const std::uint64_t in_page = offset % uar_page_bytes;
  if (in_page < EqDoorbell::first_offset || in_page % EqDoorbell::stride != 0) return std::nullopt;
  const auto place =
      static_cast<std::uint32_t>((in_page - EqDoorbell::first_offset) / EqDoorbell::stride);
  if (place >= EqDoorbell::per_page) return std::nullopt;
  return hca::Eqn{raw(page_at(offset)) * EqDoorbell::per_page + place};
}

}  // namespace

void Doorbells::on_write(const host::MmioWrite& write) {
  if (write.offset < uar_area_bytes) {
    on_uar_write(write);
  } else if (write.offset < uar_bar_bytes) {
    on_blueflame_write(write);
  }
}

void Doorbells::on_uar_write(const host::MmioWrite& write) {
  const hca::DoorbellPage page = page_at(write.offset);
  const std::uint64_t in_page = write.offset % uar_page_bytes;

  if (in_page == SendDoorbell::offset && write.size == SendDoorbell::size) {
    engine_.ring({page, SendDoorbell::from(write.data()).get<SendDoorbell::qpn>(), write.sent});
  } else if (in_page == CqDoorbell::offset && write.size == CqDoorbell::size) {
    const auto doorbell = CqDoorbell::from(write.data());
    const ArmCommand command = doorbell.get<CqDoorbell::command>();
    if (command != ArmCommand::solicited && command != ArmCommand::any) return;
    engine_.arm_cq(page, doorbell.get<CqDoorbell::cqn>(), command == ArmCommand::solicited,
                   doorbell.get<CqDoorbell::consumer_index>());
  } else if (const auto eqn = eq_at(write.offset); eqn && write.size == EqDoorbell::size) {
    const auto doorbell = EqDoorbell::from(write.data());
    engine_.update_eq(*eqn, doorbell.get<EqDoorbell::consumer_index>(),
                      doorbell.get<EqDoorbell::arm>());
  }
}

void Doorbells::on_blueflame_write(const host::MmioWrite& write) {
  const std::uint64_t position = write.offset % blueflame_buffer_bytes;
  const std::uint64_t buffer = write.offset - position;

  const auto burst = std::ranges::find(bursts_, buffer, &Burst::buffer);
  if (burst != bursts_.end()) {
    if (position == burst->filled) {
      extend(burst, write.data());
      return;
    }
    abandon(burst);
  }

  // This also passes over the padding after a WQE.
  if (position != 0) return;
  if (bursts_.size() == max_bursts) abandon(bursts_.begin());
  bursts_.push_back({.buffer = buffer, .sent = write.sent});
  extend(bursts_.end() - 1, write.data());
}

void Doorbells::extend(std::vector<Burst>::iterator burst, ConstBytes data) {
  const auto length = std::min<std::size_t>(data.size(), blueflame_buffer_bytes - burst->filled);
  std::copy_n(data.begin(), length, burst->bytes.begin() + burst->filled);
  burst->filled += static_cast<std::uint32_t>(length);
  if (burst->filled < blueflame_header_bytes) return;

  const auto control = ControlSegment::from(burst->bytes);
  const std::uint32_t size = control.get<ControlSegment::units>() * wqe_unit_bytes;
  if (size == 0 || size > blueflame_buffer_bytes) {
    abandon(burst);
  } else if (burst->filled >= size) {
    engine_.push(doorbell_of(*burst), control.get<ControlSegment::blueflame_counter>(),
                 ConstBytes{burst->bytes}.first(size));
    bursts_.erase(burst);
  }
}

// The ring holds the same WQE, so a burst that breaks off still serves as a doorbell.
void Doorbells::abandon(std::vector<Burst>::iterator burst) {
  if (burst->filled >= blueflame_header_bytes) engine_.ring(doorbell_of(*burst));
  bursts_.erase(burst);
}

hca::SendDoorbell Doorbells::doorbell_of(const Burst& burst) {
  return {.page = page_at(burst.buffer),
          .qpn = ControlSegment::from(burst.bytes).get<ControlSegment::blueflame_qpn>(),
          .sent = burst.sent};
}

}  // namespace hcasim::mlx4
