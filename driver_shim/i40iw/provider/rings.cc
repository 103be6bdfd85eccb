#include "driver_shim/i40iw/provider/rings.h"

namespace hcasim::i40iw::provider {
namespace {

constexpr std::uint32_t cleared_block_quanta = 128;

}  // namespace

std::optional<Posted> WorkRing::retire(std::uint32_t quantum) {
  while (const std::optional<Posted> oldest = retire_oldest()) {
    if (oldest->quantum == quantum) return oldest;
  }
  return std::nullopt;
}

std::optional<Posted> WorkRing::retire_oldest() {
  if (posted_.empty()) return std::nullopt;
  const Posted oldest = posted_.front();
  posted_.pop();
  return oldest;
}

// No simulated time passes within one write, so the card cannot see the valid bit early.
void WorkRing::write(Wqe wqe) {
  WqeHeader header = wqe.header();
  header.set<WqeHeader::valid>(polarity(head_, quanta_));
  header.store(wqe.bytes);
  memory_->write(address_of(head_), wqe.used());
}

void SendRing::push(const verbs::SendRequest& request, const Wqe& wqe) {
  if (head_ % wqe.quanta != 0) {
    write(build_padding());
    ++head_;
  }
  // A second quantum has no valid bit, so what one left on the last lap could pass for a WQE.
  if (head_ % cleared_block_quanta == 0) {
    make_invalid(head_ + cleared_block_quanta, cleared_block_quanta);
  }
  if (wqe.quanta == 1 && head_ % max_send_quanta == 0) make_invalid(head_ + 1, 1);

  write(wqe);
  posted_.push({.id = request.id,
                .quantum = index_of(head_),
                .counter = counter_,
                .length = static_cast<std::uint32_t>(verbs::total_length(request.local))});
  head_ += wqe.quanta;
  if (!wqe.header().is_padding()) ++counter_;
}

void SendRing::make_invalid(std::uint64_t position, std::uint32_t quanta) {
  memory_->fill(address_of(position), std::uint64_t{quanta} * quantum_bytes,
                polarity(position, quanta_) ? 0x00 : 0xff);
}

void ReceiveRing::push(const verbs::ReceiveRequest& request) {
  write(build_receive(request));
  posted_.push({.id = request.id, .quantum = index_of(head_)});
  head_ += receive_quanta;
}

}  // namespace hcasim::i40iw::provider
