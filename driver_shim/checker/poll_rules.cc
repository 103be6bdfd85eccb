#include "driver_shim/checker/poll_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "driver_shim/checker/completion_rules.h"

namespace hcasim::checker {
namespace {

using verbs::WorkCompletion;

// A doorbell that crossed with a flush has had a CQE of its own by then.
constexpr Time flush_patience = std::chrono::microseconds{100};
// How far to look for a completion that has come before its turn.
constexpr std::size_t most_cqes_skipped = 16;

std::uint32_t flush_status() { return verbs::wc_number(hca::Status::wr_flush_err); }

bool is_flush(std::uint32_t status) { return status == flush_status(); }

bool owes_nothing(Shadow& shadow, const Cqe& cqe) {
  if (cqe.silent) return true;
  if (!cqe.flushes_rest) return false;
  const WorkQueueShadow* queue = shadow.queue_of(cqe);
  return queue == nullptr || (queue->outstanding.empty() && queue->open_posts == 0);
}

class PollHearing {
 public:
  PollHearing(const Court& court, CqShadow& cq, const verbs::Poll& poll)
      : court_{court}, cq_{cq}, pending_{cq.contents.pending}, poll_{poll} {}

  void judge_completion(const WorkCompletion& given, const WorkCompletion* before);
  void judge_failure();
  void judge_leftovers();
  void judge_flushes();

 private:
  bool draws_again(const Cqe& cqe, const WorkCompletion& given) const;
  bool fits(const Cqe& cqe, const WorkCompletion& given) const;
  void skip_to(const WorkCompletion& given);
  void retire(const Cqe& cqe, const WorkCompletion& given) const;
  void drop_first();
  void report_lost(const Cqe& cqe, std::string_view how) const;
  void report(Rule rule, const Cqe& cqe, std::string message, std::string expected) const;

  const Court& court_;
  CqShadow& cq_;
  sim::Queue<Cqe>& pending_;
  const verbs::Poll& poll_;
};

void PollHearing::report(Rule rule, const Cqe& cqe, std::string message,
                         std::string expected) const {
  court_.reporter.report({rule, cqe.queue, cqe.slot, std::move(message), std::move(expected),
                          marked(describe(court_, cqe), Role::wqe_index)});
}

void PollHearing::report_lost(const Cqe& cqe, std::string_view how) const {
  report(is_flush(cqe.means.status) ? Rule::flush_incomplete : Rule::wc_sequence_wrong, cqe,
         fmt::format("a poll of CQ {:#x} {} a CQE of {}", raw(poll_.cqn), how, name_of(cqe.queue)),
         "a completion for this CQE");
}

void PollHearing::drop_first() {
  Cqe& cqe = pending_.front();
  if (cqe.drawn && !owes_nothing(court_.shadow, cqe)) {
    cq_.unfinished_flushes.push_back(std::move(cqe));
  }
  pending_.pop();
}

// Whether this is one more flush from a CQE that has given one, and not the work of a later CQE.
bool PollHearing::draws_again(const Cqe& cqe, const WorkCompletion& given) const {
  const WorkQueueShadow& queue = *court_.shadow.queue_of(cqe);
  if (given.status == 0 || given.qpn != cqe.means.qpn) return false;
  if (queue.outstanding.empty()) return true;
  const Outstanding& oldest = queue.outstanding.front();
  const auto is_its_own = [&](const Cqe& later) {
    return !later.drawn && later.queue == cqe.queue && later.slot == oldest.slot;
  };
  return oldest.id == given.id && std::ranges::none_of(pending_, is_its_own);
}

bool PollHearing::fits(const Cqe& cqe, const WorkCompletion& given) const {
  const WorkQueueShadow* queue = court_.shadow.queue_of(cqe);
  const Outstanding* request = queue == nullptr ? nullptr : queue->find(cqe.slot);
  return !cqe.silent && request != nullptr && request->id == given.id &&
         ((poll_.fields & verbs::wc_field::qpn) == 0 || given.qpn == cqe.means.qpn);
}

// One lost completion should not put all that follow it in the wrong.
void PollHearing::skip_to(const WorkCompletion& given) {
  const std::size_t reach = std::min(pending_.size(), most_cqes_skipped);
  std::size_t place = 0;
  while (place < reach && !fits(pending_[place], given)) ++place;
  if (place == reach) return;
  for (; place != 0; --place) {
    const Cqe& skipped = pending_.front();
    if (!owes_nothing(court_.shadow, skipped) && !skipped.drawn) {
      if (!skipped.overdue) report_lost(skipped, "passed over");
      WorkQueueShadow* queue = court_.shadow.queue_of(skipped);
      if (queue != nullptr) queue->retire(skipped.slot);
    }
    pending_.pop();
  }
}

void PollHearing::retire(const Cqe& cqe, const WorkCompletion& given) const {
  WorkQueueShadow* queue = court_.shadow.queue_of(cqe);
  if (queue == nullptr) return;
  const Outstanding* request = queue->find(cqe.slot);
  if (request == nullptr && queue->open_posts != 0) {
    queue->early.push_back({cqe.slot, given.id});
  } else if (request == nullptr) {
    report(Rule::wc_sequence_wrong, cqe,
           fmt::format("a poll gave a completion with the id {:#x} for a WQE of {} that holds no "
                       "request",
                       given.id, name_of(queue->id)),
           "no completion");
  } else if (request->id != given.id) {
    report(Rule::wc_sequence_wrong, cqe,
           fmt::format("a poll gave the id {:#x} to the completion of WQE {} of {}", given.id,
                       request->slot, name_of(queue->id)),
           fmt::format("wr_id {:#x}", request->id));
  }
  queue->retire(cqe.slot);
}

void PollHearing::judge_completion(const WorkCompletion& given, const WorkCompletion* before) {
  while (!pending_.empty()) {
    const Cqe& first = pending_.front();
    if (!owes_nothing(court_.shadow, first) && (!first.drawn || draws_again(first, given))) break;
    drop_first();
  }
  if (pending_.empty()) {
    return court_.reporter.report(
        {Rule::wc_sequence_wrong, verbs::completion_queue(poll_.cqn), std::nullopt,
         fmt::format("a poll of CQ {:#x} gave a completion (id {:#x}, QP {:#x}, status {}) that no "
                     "CQE owes to a request",
                     raw(poll_.cqn), given.id, given.qpn, given.status),
         "no completion"});
  }
  if (!pending_.front().drawn) skip_to(given);
  Cqe& cqe = pending_.front();
  // A provider may have dropped it while its queue was empty, and be giving the next one's flush.
  if (cqe.drawn && is_flush(given.status)) cqe.means.status = given.status;
  compare_completion(court_, cqe, given, before, poll_.fields);
  retire(cqe, given);
  if (cqe.flushes_rest) {
    cqe.drawn = true;
  } else if (cqe.further_flushes-- == 0) {
    return pending_.pop();
  }
  cqe.slot.reset();
  cqe.means.status = flush_status();
  cqe.defined &= verbs::wc_field::status | verbs::wc_field::qpn;
}

void PollHearing::judge_failure() {
  const std::string message =
      fmt::format("a poll of CQ {:#x} failed with {}", raw(poll_.cqn), poll_.result);
  if (pending_.empty()) {
    return court_.reporter.report({Rule::wc_sequence_wrong, verbs::completion_queue(poll_.cqn),
                                   std::nullopt, message + " when it was empty", "0"});
  }
  report(Rule::wc_sequence_wrong, pending_.front(), message, "a completion for this CQE");
  pending_.pop();
}

// A poll that gives fewer than it was asked for has found the CQ empty.
void PollHearing::judge_leftovers() {
  while (!pending_.empty()) {
    Cqe& first = pending_.front();
    if (poll_.cqes_before && first.ordinal >= *poll_.cqes_before) return;
    const WorkQueueShadow* queue = court_.shadow.queue_of(first);
    if (first.flushes_rest && queue != nullptr && queue->open_posts != 0) return;
    if (!first.drawn && !owes_nothing(court_.shadow, first)) {
      if (!std::exchange(first.overdue, true)) report_lost(first, "did not find");
      return;
    }
    // libirdma ends a poll at a flush that has nothing left to give, whatever lies behind it.
    const bool may_end_poll = first.flushes_rest;
    drop_first();
    if (may_end_poll) return;
  }
}

void PollHearing::judge_flushes() {
  if (!pending_.empty() || court_.now - cq_.last_written < flush_patience) return;
  for (const Cqe& cqe : cq_.unfinished_flushes) {
    const WorkQueueShadow* queue = court_.shadow.queue_of(cqe);
    const Outstanding* oldest = queue == nullptr ? nullptr : queue->find({});
    if (oldest == nullptr || oldest->posted_at >= cqe.written_at) continue;
    report(
        Rule::flush_incomplete, cqe,
        fmt::format("the flush of {} stopped with {} requests left", name_of(queue->id),
                    queue->outstanding.size()),
        fmt::format("a flush completion for WQE {}, whose id is {:#x}", oldest->slot, oldest->id));
  }
  cq_.unfinished_flushes.clear();
}

}  // namespace

void judge_poll(const Court& court, CqShadow& cq, const verbs::Poll& poll) {
  PollHearing hearing{court, cq, poll};
  for (std::size_t index = 0; index < poll.after.size(); ++index) {
    hearing.judge_completion(poll.after[index],
                             index < poll.before.size() ? &poll.before[index] : nullptr);
  }
  if (poll.result < 0) return hearing.judge_failure();
  if (poll.after.size() >= poll.most) return;
  hearing.judge_leftovers();
  hearing.judge_flushes();
}

void excuse_idle_flushes(Shadow& shadow, QueueId queue) {
  const QpShadow& qp = *shadow.qp(hca::Qpn{queue.number});
  if (qp.state == hca::QpState::rts) return;
  CqShadow* cq =
      shadow.cq(queue.kind == QueueKind::send ? qp.info.spec.send_cq : qp.info.spec.receive_cq);
  if (cq == nullptr) return;
  for (std::size_t place = 0; place < cq->contents.pending.size(); ++place) {
    Cqe& cqe = cq->contents.pending[place];
    if (cqe.flushes_rest && cqe.queue == queue) cqe.drawn = true;
  }
}

const CqContents& contents_of(Shadow& shadow, CqShadow& cq) {
  const sim::Queue<Cqe>& pending = cq.contents.pending;
  const auto is_doubtful = [&](const Cqe& cqe) { return cqe.drawn || owes_nothing(shadow, cqe); };
  std::size_t doubtful = 0;
  while (doubtful < pending.size() && is_doubtful(pending[doubtful])) ++doubtful;
  cq.contents.doubtful = doubtful;
  return cq.contents;
}

}  // namespace hcasim::checker
