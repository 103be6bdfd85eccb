#include "driver_shim/checker/post_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <limits>

#include "driver_shim/checker/request_rules.h"

namespace hcasim::checker {
namespace {

constexpr int highest_errno = 4095;
constexpr std::uint64_t longest_message = std::uint64_t{1} << 31;
// For an accepted request whose WQE was not found.
constexpr std::uint32_t no_slot = std::numeric_limits<std::uint32_t>::max();

class PostHearing {
 public:
  PostHearing(const Court& court, const verbs::Post& post)
      : court_{court},
        post_{post},
        queue_{*court.shadow.queue(post.queue)},
        qp_{post.queue.kind == QueueKind::shared_receive
                ? nullptr
                : court.shadow.qp(hca::Qpn{post.queue.number})} {}

  void judge_failure() const;
  void judge_accepted(std::size_t index, const Wqe* wqe, const verbs::ProgramMemory& memory) const;
  void judge_surplus(const Wqe& wqe) const;
  void enter(std::size_t index, const Wqe* wqe) const;
  void settle_early_completions() const;

 private:
  const verbs::SgeList& entries(std::size_t index) const {
    return post_.sends.empty() ? post_.receives[index].local : post_.sends[index].local;
  }
  bool is_inline(std::size_t index) const {
    return !post_.sends.empty() && post_.sends[index].inline_data;
  }
  hca::KeyUser user() const;
  std::optional<std::string> excess(std::size_t index) const;
  bool may_be_refused(std::size_t index) const;
  bool may_be_refused(const verbs::SendRequest& request) const;
  void report_refusal(std::size_t index) const;
  void report(Rule rule, std::string message, std::string expected, const Wqe* wqe = nullptr) const;

  const Court& court_;
  const verbs::Post& post_;
  WorkQueueShadow& queue_;
  const QpShadow* qp_;  // null for an SRQ
};

void PostHearing::report(Rule rule, std::string message, std::string expected,
                         const Wqe* wqe) const {
  Breach breach{rule, post_.queue, {}, std::move(message), std::move(expected)};
  if (wqe != nullptr) {
    breach.slot = wqe->slot;
    breach.fields = court_.inspector.describe(
        post_.queue.kind, qp_ == nullptr ? hca::Service::rc : qp_->info.spec.service,
        {wqe->bytes.data(), wqe->bytes.size()});
  }
  court_.reporter.report(std::move(breach));
}

hca::KeyUser PostHearing::user() const {
  if (qp_ != nullptr) return {qp_->info.qpn, qp_->info.spec.pd};
  return {.pd = court_.shadow.srqs.at(hca::Srqn{post_.queue.number}).info.spec.pd};
}

// How the request goes beyond what the queue was made for, if it does.
std::optional<std::string> PostHearing::excess(std::size_t index) const {
  if (!post_.sends.empty() && !verbs::has_data(post_.sends[index].opcode)) return std::nullopt;
  const verbs::SgeList& sges = entries(index);
  if (is_inline(index)) {
    const std::uint32_t most = qp_->info.capacity.inline_bytes;
    const std::uint64_t length = verbs::total_length(sges);
    if (length <= most || hca::is_read_or_atomic(post_.sends[index].opcode)) return std::nullopt;
    return fmt::format("{} inline bytes, where the limit is {}", length, most);
  }
  if (sges.size() <= queue_.sges) return std::nullopt;
  return fmt::format("{} entries, where the limit is {}", sges.size(), queue_.sges);
}

bool PostHearing::may_be_refused(const verbs::SendRequest& request) const {
  const hca::Opcode opcode = request.opcode;
  if (qp_->state != hca::QpState::rts || opcode == hca::Opcode::nop) return true;
  if (!offers(qp_->info.spec.service, opcode) || !court_.inspector.supports(qp_->info, request)) {
    return true;
  }
  // Checksum offload is for a few kinds of QP, on the cards that have it at all.
  if (request.ip_checksum) return true;
  if (opcode == hca::Opcode::bind_mw) {
    return court_.keys.check_bind(user(), request.bind).has_value();
  }
  if (request.inline_data && (post_.result == EFAULT || hca::is_read_or_atomic(opcode)))
    return true;
  if (hca::is_atomic(opcode)) return request.local.size() != 1;
  return hca::is_read(opcode) && request.local.size() > court_.card.max_sge_rd;
}

bool PostHearing::may_be_refused(std::size_t index) const {
  const verbs::SgeList& sges = entries(index);
  // Another thread's post to an SRQ may have taken the room already.
  if (queue_.open_posts != 0) return true;
  if (queue_.outstanding.size() + index >= queue_.depth || excess(index) ||
      sges.size() > queue_.sges || verbs::total_length(sges) >= longest_message) {
    return true;
  }
  if (!post_.sends.empty()) return may_be_refused(post_.sends[index]);
  if (qp_ == nullptr) return false;
  // An iWARP QP takes receives from the moment that it is made.
  const bool has_reset = court_.card.transport == verbs::Transport::infiniband;
  return qp_->state == hca::QpState::error || (has_reset && qp_->state == hca::QpState::reset);
}

// A refusal for want of room, or of a request that is at a limit, shows that the limit is false.
void PostHearing::report_refusal(std::size_t index) const {
  const std::size_t ahead = queue_.outstanding.size() + index;
  const verbs::SgeList& sges = entries(index);
  const std::uint64_t inline_bytes = is_inline(index) ? verbs::total_length(sges) : 0;
  const bool at_limit = (sges.size() > 1 && sges.size() == queue_.sges) ||
                        (inline_bytes != 0 && inline_bytes == qp_->info.capacity.inline_bytes);
  const bool for_room = post_.result == ENOMEM || post_.result == -1;
  const std::string_view what =
      post_.sends.empty() ? "receive" : sim::name_of(post_.sends[index].opcode);
  report(for_room || at_limit ? Rule::caps_overstated : Rule::post_result_wrong,
         fmt::format("{} refused a valid {} with the result {}: it had {} entries and {} inline "
                     "bytes, and {} requests were ahead of it",
                     name_of(post_.queue), what, post_.result, sges.size(), inline_bytes, ahead),
         fmt::format("success, since the queue was made for {} requests of {} entries",
                     queue_.depth, queue_.sges));
}

void PostHearing::judge_failure() const {
  if (post_.result < 0 || post_.result > highest_errno) {
    report(Rule::post_result_wrong,
           fmt::format("a post to {} failed with {}, which is not an errno", name_of(post_.queue),
                       post_.result),
           "a positive errno, such as ENOMEM");
  }
  if (post_.length() == 0) return;
  if (post_.all_or_none) {
    for (std::size_t index = 0; index < post_.length(); ++index) {
      if (may_be_refused(index)) return;
    }
    return report_refusal(post_.length() - 1);
  }
  if (!post_.bad_request || *post_.bad_request >= post_.length()) {
    return report(Rule::post_result_wrong,
                  fmt::format("a post to {} failed, and did not point at one of its requests",
                              name_of(post_.queue)),
                  "bad_wr set to the first request that was not posted");
  }
  if (!may_be_refused(*post_.bad_request)) report_refusal(*post_.bad_request);
}

void PostHearing::judge_accepted(std::size_t index, const Wqe* wqe,
                                 const verbs::ProgramMemory& memory) const {
  if (queue_.outstanding.size() >= queue_.ring_room && queue_.early.empty()) {
    report(Rule::wq_overrun,
           fmt::format("{} accepted a request with {} outstanding, and its ring holds {}",
                       name_of(post_.queue), queue_.outstanding.size(), queue_.ring_room),
           "ENOMEM", wqe);
  }
  if (const std::optional<std::string> too_much = excess(index)) {
    report(Rule::post_result_wrong,
           fmt::format("{} accepted a request with {}", name_of(post_.queue), *too_much),
           "a refusal", wqe);
  }
  if (wqe == nullptr) return;
  if (post_.sends.empty()) {
    compare_receive(court_, post_.queue, user(), post_.receives[index], *wqe);
  } else {
    compare_send(court_, qp_->info, memory, post_.sends[index], *wqe, post_.knows_destinations);
  }
}

void PostHearing::judge_surplus(const Wqe& wqe) const {
  const bool refused = post_.result != 0;
  report(refused ? Rule::rejected_wr_side_effect : Rule::wr_field_mismatch,
         fmt::format("WQE {} of {} was given to the card {}", wqe.slot, name_of(post_.queue),
                     refused ? "although its request was refused" : "for no request"),
         fmt::format("{} new WQEs", post_.accepted()), &wqe);
}

void PostHearing::enter(std::size_t index, const Wqe* wqe) const {
  queue_.outstanding.push(
      {.id = post_.sends.empty() ? post_.receives[index].id : post_.sends[index].id,
       .slot = wqe == nullptr ? no_slot : wqe->slot,
       .length = verbs::total_length(entries(index)),
       .posted_at = court_.now});
}

void PostHearing::settle_early_completions() const {
  for (const WorkQueueShadow::Early& early : queue_.early) {
    const Outstanding* request = queue_.find(early.slot);
    if (request == nullptr || request->id != early.id) {
      report(Rule::wc_sequence_wrong,
             fmt::format("a completion with the id {:#x} was polled during a post to {}, and is "
                         "not that of a request in it",
                         early.id, name_of(post_.queue)),
             "the id of the request that the CQE names");
    }
    queue_.retire(early.slot);
  }
  queue_.early.clear();
}

}  // namespace

void judge_post(const Court& court, const verbs::Post& post, std::span<const Wqe> added,
                const verbs::ProgramMemory& memory) {
  const PostHearing hearing{court, post};
  if (post.result != 0) hearing.judge_failure();
  const std::size_t accepted = std::min(post.accepted(), post.length());
  for (std::size_t index = 0; index < accepted; ++index) {
    const Wqe* wqe = index < added.size() ? &added[index] : nullptr;
    hearing.judge_accepted(index, wqe, memory);
    hearing.enter(index, wqe);
  }
  if (added.size() > accepted) hearing.judge_surplus(added[accepted]);
  hearing.settle_early_completions();
}

}  // namespace hcasim::checker
