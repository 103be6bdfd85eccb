#include "driver_shim/checker/card_side/queue_judge.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/hca/engine.h"
#include "models/mlx4/capabilities.h"

namespace hcasim::mlx4::inspection {
namespace {

// A real card has these, and the model does not. So they fail, but the provider is not to blame.
bool is_left_out(hca::Service service, WqeOpcode opcode) {
  if (service == hca::Service::ud) return opcode == WqeOpcode::lso;
  return hca::is_reliable(service) &&
         (opcode == WqeOpcode::masked_compare_swap || opcode == WqeOpcode::masked_fetch_add);
}

// A provider marks a WQE for BlueFlame after it has handed it over.
RawBytes without_marks(ConstBytes slot) {
  const ConstBytes wqe = wqe_in(slot);
  RawBytes bytes(wqe.begin(), wqe.end());
  auto control = ControlSegment::from(wqe);
  control.set<ControlSegment::blueflame_qpn>({});
  control.set<ControlSegment::blueflame_counter>(0);
  control.store({bytes.data(), bytes.size()});
  return bytes;
}

bool is_same_wqe(ConstBytes fetched, ConstBytes posted) {
  const std::size_t size = std::min(fetched.size(), posted.size());
  return without_marks(fetched.first(size)) == without_marks(posted.first(size));
}

std::optional<Flaw> judge_page_size(const SendAnatomy& anatomy, ConstBytes slot) {
  using S = FastRegisterSegment;
  for (const Segment& segment : anatomy.segments) {
    if (segment.kind != Segment::Kind::fast_register) continue;
    const std::uint32_t shift = S::from(slot.subspan(segment.offset)).get<S::log_page_bytes>();
    if (shift >= log_min_page_bytes && shift <= log_max_page_bytes) continue;
    return Flaw{Rule::wqe_segment_invalid,
                fmt::format("a fast registration has pages of 2^{} bytes", shift),
                fmt::format("a logarithm from {} to {}", log_min_page_bytes, log_max_page_bytes),
                "fmr.log_page_size"};
  }
  return std::nullopt;
}

}  // namespace

// Linux and libmlx4 both stamp the last slot of the headroom after they have rung.
QueueJudge::QueueJudge(checker::Reporter& reporter, hca::Engine& engine, hca::Qpn qpn,
                       const hca::QpContext& context)
    : engine_{engine},
      qpn_{qpn},
      ring_{engine, context},
      slots_{{&reporter, verbs::send_queue(qpn)}, ring_.format(), ring_.entries()},
      headroom_{context.send_headroom ? headroom_slots(ring_.stride()) - 1 : 0} {
  judge_start(context);
}

void QueueJudge::judge_start(const hca::QpContext& context) {
  if (const std::uint32_t spare = headroom_slots(ring_.stride());
      context.send_headroom && ring_.entries() < spare) {
    slots_.witness.report(
        {Rule::queue_geometry_mismatch,
         fmt::format("a ring of {} slots is shorter than its headroom", ring_.entries()),
         fmt::format("{} slots left over, since the card reads ahead", spare)});
  }
  for (std::uint32_t counter = 0; counter < ring_.entries() && !stale_; ++counter) {
    const std::optional<RawBytes> slot = ring_.read(counter);
    stale_ = slot && !slots_.judge_fresh(counter, view(*slot), /*was_reset=*/false);
  }
}

void QueueJudge::posted(const SeenPost& post) {
  judge_doorbell(post);
  head_ = post.first;
  for (const RawBytes& slot : post.slots) {
    const std::optional<RawBytes> early = sight(head_, view(slot));
    if (early && !is_same_wqe(view(*early), view(slot))) {
      slots_.report({Rule::wqe_published_early,
                     "the card has fetched a WQE that was marked as ready before it was finished",
                     "the owner bit last"},
                    head_, view(*early));
    }
    ++head_;
  }
  last_post_ = post;
  judge_headroom();
}

void QueueJudge::judge_doorbell(const SeenPost& post) const {
  const hca::DoorbellPage own = engine_.context_of(qpn_)->doorbell_page;
  if (post.page != own) {
    slots_.witness.report(
        {Rule::doorbell_wqe_mismatch,
         fmt::format("the doorbell is rung in UAR {}, where the card ignores it", raw(post.page)),
         fmt::format("UAR {}, as in the QP's context", raw(own))});
  }
  // To ring after a BlueFlame copy is needless, but does no harm.
  if (!post.slots.empty() || stale_ || (last_post_.blueflame && !post.blueflame)) return;
  const std::optional<RawBytes> slot = ring_.read(post.first);
  if (!slot) return;
  slots_.report(
      {Rule::wqe_owner_wrong, "a doorbell is rung, and the next slot is not marked as ready",
       fmt::format("an owner bit of {:d} on this lap", owner_bit(post.first, ring_.entries())),
       "ctrl.owner"},
      post.first, view(*slot));
}

void QueueJudge::pushed(const Push& push) const {
  const std::uint32_t first = last_post_.first;
  if (auto flaw = push.judge_order()) slots_.report(std::move(*flaw), first, push.bytes());
  if (last_post_.slots.empty()) return;
  const auto named =
      static_cast<std::uint16_t>(push.control().get<ControlSegment::blueflame_counter>() - first);
  const std::uint32_t place = named < last_post_.slots.size() ? named : 0;
  auto flaw = push.judge_contents(qpn_, first + place, wqe_in(view(last_post_.slots[place])));
  if (flaw) slots_.report(std::move(*flaw), first + place, push.bytes());
}

// A BlueFlame copy is held against the ring by pushed().
void QueueJudge::fetched(std::uint32_t counter, ConstBytes bytes, bool from_blueflame) {
  if (from_blueflame) {
    seen_once_.erase(counter);
    return;
  }
  const std::optional<RawBytes> posted = sight(counter, bytes);
  if (posted && !is_same_wqe(bytes, view(*posted))) slots_.report_rewritten(counter, bytes);
}

std::optional<RawBytes> QueueJudge::sight(std::uint32_t counter, ConstBytes slot) {
  if (auto earlier = seen_once_.extract(counter)) return std::move(earlier.mapped());
  seen_once_.erase(counter - ring_.entries());
  RawBytes whole(slot.begin(), slot.end());
  seen_once_.emplace(counter, whole);
  whole.resize(ring_.stride());
  if (!stale_) judge_format(counter, view(whole));
  return std::nullopt;
}

void QueueJudge::judge_format(std::uint32_t counter, ConstBytes slot) const {
  const WqeOpcode opcode = ControlSegment::from(slot).get<ControlSegment::opcode>();
  if (is_left_out(slots_.format.service, opcode)) return;
  const SendAnatomy anatomy = dissect_send(slots_.format, slot);
  if (auto flaw = anatomy.flaw ? anatomy.flaw : judge_page_size(anatomy, slot)) {
    slots_.report(std::move(*flaw), counter, slot);
  } else {
    slots_.judge_ordering(counter, slot);
  }
}

// Slots are looked at as they enter the headroom. The first may hold part of a refused request.
void QueueJudge::judge_headroom() {
  const std::uint32_t retired = engine_.query_qp(qpn_).sends_retired;
  const auto judge = [&](std::uint32_t counter) {
    if (counter - retired >= ring_.entries()) return;  // it is still in use
    const std::optional<RawBytes> slot = ring_.read(counter);
    if (!slot) return;
    if (!stale_) slots_.judge_unposted_owner(counter, view(*slot));
    slots_.judge_stamps(counter, view(*slot));
  };
  if (headroom_ == 0) return;
  judge(head_);
  if (judged_ - head_ - 1 >= headroom_) judged_ = head_ + 1;
  for (; judged_ - head_ < headroom_; ++judged_) judge(judged_);
}

}  // namespace hcasim::mlx4::inspection
