#include "driver_shim/mlx4/provider/rings.h"

#include <algorithm>
#include <bit>

#include "models/mlx4/layouts/registers.h"
#include "models/mlx4/layouts/wqe.h"

namespace hcasim::mlx4::provider {
namespace {

constexpr std::uint32_t owner_word_bytes = 4;

}  // namespace

std::uint32_t SendRing::spare_slots(std::uint8_t log_stride) {
  return (send_queue_headroom_bytes >> log_stride) + 1;
}

SendRing::SendRing(host::SimulatedAddressSpace& memory, host::VirtualAddress base,
                   verbs::RingShape shape)
    : memory_{memory}, base_{base}, shape_{shape} {
  reset();
}

std::uint32_t SendRing::room() const {
  return shape_.entries() - spare_slots(shape_.log_stride) -
         static_cast<std::uint32_t>(ids_.size());
}

bool SendRing::next_owner() const { return owner_bit(head(), shape_.entries()); }

// The card may be reading. It takes a chunk whose first word is no longer a stamp as final, and
// the WQE as soon as the owner bit turns, so the writes go from back to front.
void SendRing::push(std::uint64_t id, ConstBytes wqe) {
  if (!formatted_) format();
  const host::VirtualAddress address = slot(head());
  while (wqe.size() > wqe_chunk_bytes) {
    const std::size_t last_chunk = (wqe.size() - 1) / wqe_chunk_bytes * wqe_chunk_bytes;
    memory_.write(address + last_chunk, wqe.subspan(last_chunk));
    wqe = wqe.first(last_chunk);
  }
  memory_.write(address + owner_word_bytes, wqe.subspan(owner_word_bytes));
  memory_.write(address, wqe.first(owner_word_bytes));
  ids_.push(id);
}

void SendRing::stamp_ahead() { stamp(head() - 1 + spare_slots(shape_.log_stride)); }

std::optional<SendRing::Retired> SendRing::retire(std::uint16_t counter) {
  const auto unsignalled = static_cast<std::uint16_t>(counter - tail_);
  if (unsignalled >= ids_.size()) return std::nullopt;
  const Retired retired{ids_[unsignalled], tail_ + unsignalled};
  for (; tail_ != retired.counter + 1; ++tail_) ids_.pop();
  return retired;
}

// All ones is a ring of stamped slots that software owns, and simulated memory stores it in no
// space. So a QP that never sends costs none.
void SendRing::reset() {
  memory_.fill(base_, shape_.bytes(), 0xff);
  formatted_ = false;
  tail_ = 0;
  ids_.clear();
}

host::VirtualAddress SendRing::slot(std::uint32_t counter) const {
  return base_ + (std::uint64_t{counter % shape_.entries()} << shape_.log_stride);
}

// Leaves the ring as libmlx4 does when a QP goes to INIT.
void SendRing::format() {
  memory_.fill(base_, shape_.bytes(), 0);
  ControlSegment empty;
  empty.set<ControlSegment::owner>(true);
  empty.set<ControlSegment::units>(
      static_cast<std::uint8_t>(std::min(stride(), max_send_wqe_bytes) / wqe_unit_bytes));
  for (std::uint32_t counter = 0; counter < shape_.entries(); ++counter) {
    memory_.write(slot(counter), empty.bytes);
    stamp(counter);
  }
  formatted_ = true;
}

// As far as the slot's last WQE reached: the stamps beyond that are still there.
void SendRing::stamp(std::uint32_t counter) {
  if (stride() == wqe_chunk_bytes) return;
  ControlSegment old;
  memory_.read(slot(counter), old.bytes);
  ChunkHead head;
  head.set<ChunkHead::value>(ChunkHead::stamp);
  const std::uint32_t end = old.get<ControlSegment::units>() * wqe_unit_bytes;
  for (std::uint32_t offset = wqe_chunk_bytes; offset < end; offset += wqe_chunk_bytes) {
    memory_.write(slot(counter) + offset, head.bytes);
  }
}

void ReceiveRing::push(const verbs::ReceiveRequest& request) {
  const host::VirtualAddress slot =
      base_ + (std::uint64_t{head_ % shape_.entries()} << shape_.log_stride);
  write_scatter_list(memory_, slot, shape_.stride(), request.local);
  ids_.push(request.id);
  ++head_;
  write_record();
}

std::optional<std::uint64_t> ReceiveRing::retire() {
  if (ids_.empty()) return std::nullopt;
  const std::uint64_t id = ids_.front();
  ids_.pop();
  return id;
}

void ReceiveRing::reset() {
  head_ = 0;
  ids_.clear();
  write_record();
}

void ReceiveRing::write_record() {
  ReceiveDoorbellRecord record;
  record.set<ReceiveDoorbellRecord::posted>(static_cast<std::uint16_t>(head_));
  memory_.write(record_, record.bytes);
}

}  // namespace hcasim::mlx4::provider
