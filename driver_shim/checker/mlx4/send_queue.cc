#include "driver_shim/checker/mlx4/send_queue.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <string_view>

#include "driver_shim/checker/mlx4/meaning.h"
#include "driver_shim/checker/mlx4/store_order.h"
#include "driver_shim/mellanox/work_requests.h"

namespace hcasim::mlx4::inspection {
namespace {

std::size_t digest_of(ConstBytes bytes) {
  // As text it is hashed a word at a time.
  const auto* text = reinterpret_cast<const char*>(bytes.data());
  return std::hash<std::string_view>{}({text, bytes.size()});
}

bool supports_opcode(const verbs::DeviceAttributes& card, const verbs::QpSpec& qp,
                     const verbs::SendRequest& request) {
  using hca::Opcode;
  switch (request.opcode) {
    case Opcode::nop: return false;
    case Opcode::send_with_inv: return card.memory_extensions && hca::is_reliable(qp.service);
    case Opcode::local_inv: return card.memory_extensions;
    case Opcode::fast_reg:
      return card.memory_extensions && qp.is_privileged() && !request.fast_reg.zero_based;
    case Opcode::rdma_read: return request.local.size() <= card.max_sge_rd;
    case Opcode::compare_swap:
    case Opcode::fetch_add: return card.atomics && request.local.size() == 1;
    default: return true;
  }
}

}  // namespace

bool is_supported(const verbs::DeviceAttributes& card, const verbs::QpSpec& qp,
                  const verbs::SendRequest& request) {
  if (!carries(qp.service, request.opcode) || request.invalidate_sink) return false;
  if (request.inline_data && hca::is_read_or_atomic(request.opcode)) return false;
  if (hca::is_key_operation(request.opcode) && !request.local.empty()) return false;
  return supports_opcode(card, qp, request) && mellanox::fields_fit(request) &&
         raw(request.remote_srq) <= ControlSegment::xrc_srqn::max;
}

SendQueue::SendQueue(const checker::Surroundings& surroundings, const verbs::QpInfo& qp,
                     const Ring& ring)
    : card_{surroundings.card},
      slots_{{&surroundings.reporter, verbs::send_queue(qp.qpn)},
             {qp.spec.service, qp.spec.role == verbs::QpRole::general_services},
             ring.entries},
      spec_{qp.spec},
      ring_{ring},
      headroom_{qp.spec.no_send_prefetch ? 0 : headroom_slots(ring.stride)} {
  if (qp.capacity.send_requests + headroom_ <= ring.entries) return;
  witness().report({Rule::queue_geometry_mismatch,
                    fmt::format("a ring of {} slots is said to hold {} requests", ring.entries,
                                qp.capacity.send_requests),
                    fmt::format("{} slots left over, since the card reads ahead", headroom_)});
}

void SendQueue::reset() {
  head_ = judged_ = completed_ = 0;
  live_.clear();
  was_reset_ = true;
}

void SendQueue::left_reset() {
  stale_ = false;
  live_.clear();
  const std::vector<std::uint8_t> bytes = ring_.read_all();
  for (std::uint32_t counter = head_; counter < ring_.entries && !stale_; ++counter) {
    const auto slot = ConstBytes{bytes}.subspan(std::size_t{counter} * ring_.stride, ring_.stride);
    stale_ = !slots_.judge_fresh(counter, slot, was_reset_);
  }
}

void SendQueue::posted(const verbs::Post& post, const Announcement& told,
                       std::vector<checker::Wqe>& added) {
  const std::size_t before = added.size();
  for (const verbs::SendRequest& request : post.sends.first(post.accepted())) {
    take(&request, post.trace, added.emplace_back());
  }
  // The card takes a refused request too, if its owner bit has turned.
  if (post.result != 0 && !stale_ && slots_.is_ready(head_, view(ring_.read(head_)))) {
    take(nullptr, {}, added.emplace_back());
  }
  judge_announcement(told, std::span{added}.subspan(before));

  // Slots are looked at as they enter the headroom. The first may hold part of a refused request.
  judge_unposted(head_);
  if (judged_ - head_ - 1 > headroom_) judged_ = head_ + 1;
  for (; judged_ - head_ < std::min(headroom_, ring_.entries); ++judged_) judge_unposted(judged_);
  judge_oldest();
}

void SendQueue::completed(std::uint16_t counter) {
  completed_ += static_cast<std::uint16_t>(counter + 1 - completed_);
  const auto open = std::max(static_cast<std::int32_t>(head_ - completed_), 0);
  while (std::ssize(live_) > open) live_.pop();
}

void SendQueue::take(const verbs::SendRequest* request, const verbs::Trace& trace,
                     checker::Wqe& wqe) {
  wqe.slot = ring_.slot_of(head_);
  wqe.bytes = ring_.read(head_);
  wqe.readable = false;
  const ConstBytes bytes = wqe_in(view(wqe.bytes));
  if (slots_.is_ready(head_, bytes)) {
    judge_format(request, wqe);
  } else {
    slots_.report({Rule::wqe_owner_wrong, "the slot of an accepted request is not marked as ready",
                   fmt::format("an owner bit of {:d} on this lap", owner_bit(head_, ring_.entries)),
                   "ctrl.owner"},
                  head_, bytes);
  }
  if (wqe.readable) {
    auto flaw = judge_send_order(trace, ring_.address_of(head_), bytes);
    if (flaw) slots_.report(std::move(*flaw), head_, bytes);
  }
  if (static_cast<std::int32_t>(head_ - completed_) >= 0) {
    live_.push({static_cast<std::uint32_t>(bytes.size()), digest_of(bytes)});
    if (live_.size() > ring_.entries) live_.pop();
  }
  ++head_;
}

// What the program asked for and the card cannot do is the program's mistake, if it fits its slot.
void SendQueue::judge_format(const verbs::SendRequest* request, checker::Wqe& wqe) const {
  const ConstBytes slot = view(wqe.bytes);
  const auto control = ControlSegment::from(slot);
  SendAnatomy anatomy = dissect_send(slots_.format, slot);
  if (anatomy.flaw) {
    const bool overflows = control.get<ControlSegment::units>() * wqe_unit_bytes > ring_.stride;
    if (overflows || (request != nullptr && is_supported(card_, spec_, *request))) {
      slots_.report(std::move(*anatomy.flaw), head_, slot);
    }
    return;
  }
  wqe.readable = true;
  interpret_send(slots_.format, anatomy, wqe);
  slots_.judge_ordering(head_, slot);
}

void SendQueue::judge_announcement(const Announcement& told,
                                   std::span<const checker::Wqe> added) const {
  const auto first = static_cast<std::uint32_t>(head_ - added.size());
  const hca::Qpn qpn{witness().queue.number};
  for (const Push& push : told.pushes) {
    if (auto flaw = push.judge_order()) slots_.report(std::move(*flaw), first, push.bytes());
    const auto named =
        static_cast<std::uint16_t>(push.control().get<ControlSegment::blueflame_counter>() - first);
    const std::uint32_t place = named < added.size() ? named : 0;
    auto flaw =
        added.empty()
            ? Flaw{Rule::blueflame_mismatch, "a refused request is pushed", "no BlueFlame copy"}
            : push.judge_contents(qpn, first + place, wqe_in(view(added[place].bytes)));
    if (flaw) slots_.report(std::move(*flaw), first + place, push.bytes());
  }
  if (added.empty() || told.rung || !told.pushes.empty()) return;
  const std::string expected = fmt::format("a send doorbell of {:#010x}", raw(qpn) << 8);
  slots_.report(
      told.stray
          ? Flaw{Rule::doorbell_wqe_mismatch,
                 fmt::format("the doorbell {:#010x} does not name the QP", *told.stray), expected}
          : Flaw{Rule::doorbell_missing, "the post returns without telling the card", expected},
      first, view(added.front().bytes));
}

void SendQueue::judge_unposted(std::uint32_t counter) const {
  if (counter - head_ + live_.size() >= ring_.entries) return;  // it is still in use
  const RawBytes bytes = ring_.read(counter);
  if (!stale_) slots_.judge_unposted_owner(counter, view(bytes));
  if (headroom_ != 0) slots_.judge_stamps(counter, view(bytes));
}

// A post or a stamp that goes too far reaches the oldest WQE first.
void SendQueue::judge_oldest() const {
  if (live_.size() + std::size_t{2} * headroom_ < ring_.entries || live_.empty()) return;
  const auto counter = static_cast<std::uint32_t>(head_ - live_.size());
  const RawBytes slot = ring_.read(counter);
  if (digest_of(view(slot).first(live_.front().size)) == live_.front().digest) return;
  slots_.report_rewritten(counter, view(slot));
}

}  // namespace hcasim::mlx4::inspection
