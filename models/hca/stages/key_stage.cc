#include "models/hca/stages/key_stage.h"

#include <algorithm>
#include <utility>

#include "models/hca/qp_rules.h"

namespace hcasim::hca {

void submit_key_job(Core& core, QueuePair& qp, const SendRequest& request, Time ready) {
  Chip& chip = core.chip;
  Turn turn = core.turn_for(qp, request.counter, sim::Leg::execution);
  KeyJob job{QpRef{qp}, request.counter};

  if (const auto* bind = std::get_if<Bind>(&request.wqe.details)) {
    core.keys.find(turn, bind->window);
    if (bind->length != 0) core.keys.find(turn, bind->region);
  } else if (const auto* fast = std::get_if<FastRegister>(&request.wqe.details)) {
    core.keys.find(turn, fast->key);
    const std::uint32_t pages = pages_to_copy(*fast);
    if (pages != 0) {
      job.page_list = chip.simulation.buffers.take();
      const Time arrival =
          chip.pcie.read(fast->page_list, job.page_list, 0, pages * Formats::translation_bytes);
      chip.trace(turn, sim::Step::page_list_read, turn.now, chip.clock.align(arrival));
      ready = std::max(ready, arrival);
    }
  } else {
    core.keys.find(turn, request.wqe.invalidate);
  }
  core.pipeline.key_jobs.push(std::move(job), ready);
}

KeyStage::KeyStage(Core& core) : PipelineStage{core, Block::keys} {
  pipeline_.key_jobs.set_consumer(*this);
}

void KeyStage::tick(Time now) {
  if (is_busy(now) || pipeline_.key_jobs.ready_at() > now) return;
  const KeyJob& job = pipeline_.key_jobs.front();
  QueuePair* qp = job.qp.get();
  SendRequest* request = qp == nullptr ? nullptr : qp->send.find(job.counter);

  if (request != nullptr && executed_) {
    if (refusal_) {
      core_.transport->on_key_refused(*qp, *request, *refusal_);
    } else {
      core_.finish(*qp, *request, Status::success);
    }
  } else if (request != nullptr && transmits_in(qp->state)) {
    Turn turn = core_.turn_for(*qp, job.counter, sim::Leg::execution);
    const KeyOutcome outcome = execute(turn, *qp, request->wqe, job);
    if (outcome.progress == Progress::stalled) return stall(turn);
    executed_ = true;
    refusal_ = turn.refusal;
    return stay_busy(outcome.finished);
  }
  executed_ = false;
  pipeline_.key_jobs.pop();
}

Time KeyStage::next_wake() const { return when_free(pipeline_.key_jobs.ready_at()); }

KeyOutcome KeyStage::execute(Turn& turn, const QueuePair& qp, const SendWqe& wqe,
                             const KeyJob& job) {
  KeyEngine& engine = core_.key_engine;
  if (const auto* bind = std::get_if<Bind>(&wqe.details)) {
    return engine.bind(turn, qp.key_user(), *bind);
  }
  if (const auto* fast = std::get_if<FastRegister>(&wqe.details)) {
    return engine.fast_register(turn, qp.key_user(), qp.context.may_fast_register, *fast,
                                job.page_list);
  }
  return engine.invalidate(turn, qp.key_user(), wqe.invalidate, std::nullopt);
}

}  // namespace hcasim::hca
