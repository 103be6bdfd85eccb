#include "driver_shim/checker/card_checker.h"

#include <algorithm>
#include <utility>

#include "driver_shim/checker/poll_rules.h"
#include "driver_shim/checker/post_rules.h"
#include "models/hca/engine.h"
#include "models/host/host.h"

namespace hcasim::checker {
namespace {

template <typename Number, typename Queue>
std::vector<Number> numbers_in(sim::NumberMap<Number, Queue>& queues, verbs::ContextId context) {
  std::vector<Number> numbers;
  queues.for_each([&](Number number, const Queue& queue) {
    if (queue.info.context == context) numbers.push_back(number);
  });
  return numbers;
}

template <typename Predicate>
void drop_if(sim::Queue<Cqe>& cqes, const Predicate& is_dead) {
  for (std::size_t left = cqes.size(); left != 0; --left) {
    Cqe cqe = std::move(cqes.front());
    cqes.pop();
    if (!is_dead(cqe)) cqes.push(std::move(cqe));
  }
}

}  // namespace

CardChecker::CardChecker(Checker& checker, const CardSite& site)
    : checker_{checker},
      site_{site},
      keys_{site.attributes.transport == verbs::Transport::iwarp ? hca::KeyRules::iwarp
                                                                 : hca::KeyRules::infiniband},
      inspector_{make_inspector(site.family, {*this, shadow_, site.attributes})} {
  hca::Probes& probes = site.engine.probes();
  probes.key_changed.attach([this](const hca::KeyChanged& change) { keys_.note(change); });
  probes.qp_state_changed.attach(
      [this](const hca::QpStateChanged& change) { on_state_changed(change); });
  site.host.pcie().written().attach([this](const host::DmaWritten& write) { on_written(write); });
}

void CardChecker::report(Breach breach) {
  Finding finding =
      finding_of(std::move(breach), site_.node, site_.engine.clock().cycle_at(site_.host.now()));
  finding.caller = caller_;
  checker_.report(std::move(finding));
}

Court CardChecker::court() {
  return {*this, *inspector_, shadow_, keys_, site_.attributes, site_.host.now()};
}

void CardChecker::context_opened(const verbs::ContextInfo& context,
                                 const verbs::ProgramMemory& memory) {
  programs_[context.id] = {context, &memory};
  inspector_->context_opened(context);
}

void CardChecker::context_closed(verbs::ContextId context) {
  for (const hca::Qpn qpn : numbers_in(shadow_.qps, context)) forget_qp(qpn);
  for (const hca::Cqn cqn : numbers_in(shadow_.cqs, context)) cq_destroyed(cqn);
  for (const hca::Srqn srqn : numbers_in(shadow_.srqs, context)) srq_destroyed(srqn);
  programs_.erase(context);
}

void CardChecker::watch_ring(const verbs::CqInfo& cq) {
  const Program& program = programs_.at(cq.context);
  rings_.add(cq.cqn, *program.memory, cq.spec.buffer,
             std::uint64_t{cq.spec.entries} * inspector_->cqe_bytes(cq, program.info));
}

// Here and below, a number that is in use belonged to a queue whose end was never reported.
void CardChecker::cq_created(const verbs::CqInfo& cq) {
  if (!programs_.contains(cq.context)) return;
  cq_destroyed(cq.cqn);
  shadow_.cqs[cq.cqn].info = cq;
  records_.enter(*this, cq.context, verbs::completion_queue(cq.cqn),
                 inspector_->cq_created(cq, *programs_.at(cq.context).memory));
  watch_ring(cq);
}

void CardChecker::cq_resizing(hca::Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer) {
  CqShadow* cq = shadow_.cq(cqn);
  if (cq == nullptr) return;
  verbs::CqInfo resized = cq->info;
  resized.spec.entries = entries;
  resized.spec.buffer = buffer;
  cq->resizing_to = resized.spec;
  watch_ring(resized);
}

void CardChecker::cq_resized(hca::Cqn cqn, std::optional<std::uint32_t> capacity) {
  CqShadow* cq = shadow_.cq(cqn);
  if (cq == nullptr || !cq->resizing_to) return;
  const verbs::CqSpec spec = *std::exchange(cq->resizing_to, std::nullopt);
  if (!capacity) return rings_.remove(cqn, spec.buffer);
  rings_.remove(cqn, cq->info.spec.buffer);
  cq->info.spec = spec;
  cq->info.capacity = *capacity;
  drop_if(cq->contents.pending, [](const Cqe& cqe) { return cqe.silent; });
  inspector_->cq_resized(cq->info, contents_of(shadow_, *cq));
}

void CardChecker::cq_destroyed(hca::Cqn cqn) {
  const CqShadow* cq = shadow_.cq(cqn);
  if (cq == nullptr) return;
  rings_.remove(cqn, cq->info.spec.buffer);
  if (cq->resizing_to) rings_.remove(cqn, cq->resizing_to->buffer);
  records_.strike(verbs::completion_queue(cqn));
  inspector_->destroyed(verbs::completion_queue(cqn));
  shadow_.cqs.erase(cqn);
}

void CardChecker::srq_created(const verbs::SrqInfo& srq) {
  if (!programs_.contains(srq.context)) return;
  srq_destroyed(srq.srqn);
  shadow_.srqs.try_emplace(srq.srqn, srq);
  records_.enter(*this, srq.context, verbs::shared_queue(srq.srqn),
                 inspector_->srq_created(srq, *programs_.at(srq.context).memory));
}

void CardChecker::srq_destroyed(hca::Srqn srqn) {
  const SrqShadow* srq = shadow_.srqs.find(srqn);
  if (srq == nullptr) return;
  const QueueId queue = verbs::shared_queue(srqn);
  if (const auto& xrc = srq->info.spec.xrc) {
    clean(xrc->cq, [queue](const Cqe& cqe) { return cqe.queue == queue; });
  }
  records_.strike(queue);
  inspector_->destroyed(queue);
  shadow_.srqs.erase(srqn);
}

void CardChecker::qp_created(const verbs::QpInfo& qp) {
  if (!programs_.contains(qp.context)) return;
  if (shadow_.qp(qp.qpn) != nullptr) forget_qp(qp.qpn);
  // An X722's QP has left RESET by now.
  shadow_.qps.try_emplace(qp.qpn, qp).state = site_.engine.query_qp(qp.qpn).state;
  records_.enter(*this, qp.context, verbs::send_queue(qp.qpn),
                 inspector_->qp_created(qp, *programs_.at(qp.context).memory));
}

// A receive that is cleaned away goes back to its SRQ.
void CardChecker::clean(hca::Cqn cqn, const std::function<bool(const Cqe&)>& is_dead) {
  CqShadow* cq = shadow_.cq(cqn);
  if (cq == nullptr) return;
  for (std::size_t place = 0; place < cq->contents.pending.size(); ++place) {
    Cqe& cqe = cq->contents.pending[place];
    if (cqe.silent || !is_dead(cqe)) continue;
    if (WorkQueueShadow* queue = shadow_.queue_of(cqe)) queue->retire(cqe.slot);
    cqe.silent = true;
  }
  if (inspector_->cleaning_removes_cqes()) drop_if(cq->contents.pending, is_dead);
  std::erase_if(cq->unfinished_flushes, is_dead);
}

void CardChecker::clean_after(QpShadow& qp) {
  const hca::Qpn qpn = qp.info.qpn;
  const auto is_its = [qpn](const Cqe& cqe) {
    return cqe.queue == verbs::send_queue(qpn) || cqe.queue == verbs::receive_queue(qpn);
  };
  std::vector cqns{qp.info.spec.send_cq};
  if (qp.info.spec.receive_cq != cqns.front() && qp.info.spec.service != hca::Service::xrc) {
    cqns.push_back(qp.info.spec.receive_cq);
  }
  for (const hca::Cqn cqn : cqns) clean(cqn, is_its);
  qp.sends.clear();
  qp.receives.clear();
  for (const hca::Cqn cqn : cqns) {
    if (CqShadow* cq = shadow_.cq(cqn)) inspector_->cq_cleaned(cqn, qpn, contents_of(shadow_, *cq));
  }
}

void CardChecker::qp_reset(hca::Qpn qpn) {
  QpShadow* qp = shadow_.qp(qpn);
  if (qp == nullptr) return;
  // Linux's iWARP driver only aborts the connection: the rings stay, and are flushed.
  const bool is_iwarp = site_.attributes.transport == verbs::Transport::iwarp;
  if (is_iwarp && qp->state == hca::QpState::error) return;
  if (!is_iwarp) qp->state = hca::QpState::reset;
  clean_after(*qp);
  inspector_->qp_reset(qpn);
}

void CardChecker::qp_destroyed(hca::Qpn qpn) {
  QpShadow* qp = shadow_.qp(qpn);
  if (qp == nullptr) return;
  clean_after(*qp);
  forget_qp(qpn);
}

void CardChecker::forget_qp(hca::Qpn qpn) {
  records_.strike(verbs::send_queue(qpn));
  inspector_->destroyed(verbs::send_queue(qpn));
  shadow_.qps.erase(qpn);
}

void CardChecker::on_state_changed(const hca::QpStateChanged& change) {
  QpShadow* qp = shadow_.qp(change.qpn);
  if (qp == nullptr) return;
  qp->state = change.to;
  inspector_->qp_state_changed(change.qpn, change.from, change.to);
}

void CardChecker::post_began(QueueId queue) {
  WorkQueueShadow* shadow = shadow_.queue(queue);
  if (shadow == nullptr) return;
  if (shadow->outstanding.empty() && queue.kind != QueueKind::shared_receive) {
    excuse_idle_flushes(shadow_, queue);
  }
  ++shadow->open_posts;
  inspector_->post_began(queue);
}

void CardChecker::post_ended(const verbs::Post& post) {
  WorkQueueShadow* queue = shadow_.queue(post.queue);
  if (queue == nullptr) return;
  if (queue->open_posts != 0) --queue->open_posts;
  caller_ = post.caller;
  added_.clear();
  inspector_->post_ended(post, added_);
  judge_post(court(), post, added_, *programs_.at(queue->context).memory);
  caller_ = {};
}

void CardChecker::doorbell(const verbs::DoorbellStore& store) {
  if (programs_.contains(store.context)) inspector_->doorbell(store);
}

void CardChecker::on_written(const host::DmaWritten& write) {
  const std::optional<hca::Cqn> cqn = rings_.owner_of(write.address);
  if (!cqn) return;
  CqShadow& cq = shadow_.cqs.at(*cqn);
  // A longer write sets the owner bits of a resized ring.
  const verbs::ContextInfo& context = programs_.at(cq.info.context).info;
  if (write.bytes.size() > inspector_->cqe_bytes(cq.info, context)) return;
  cq.contents.pending.push(inspector_->cqe_written(*cqn, write.bytes));
  Cqe& cqe = cq.contents.pending.back();
  cqe.ordinal = cqes_written_++;
  cqe.written_at = write.time;
  cq.last_written = write.time;
  ++cq.contents.written;
}

void CardChecker::polled(const verbs::Poll& poll) {
  CqShadow* cq = shadow_.cq(poll.cqn);
  if (cq == nullptr) return;
  caller_ = poll.caller;
  judge_poll(court(), *cq, poll);
  inspector_->polled(poll, contents_of(shadow_, *cq));
  caller_ = {};
}

void CardChecker::armed(const verbs::Arm& arm) {
  CqShadow* cq = shadow_.cq(arm.cqn);
  if (cq == nullptr) return;
  caller_ = arm.caller;
  inspector_->armed(arm, contents_of(shadow_, *cq));
  caller_ = {};
}

}  // namespace hcasim::checker
