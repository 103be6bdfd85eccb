#pragma once

#include <cstdint>

#include "models/hca/queue_pair.h"
#include "sim/fifo.h"

namespace hcasim::hca {

// The QPs that have work for one stage, in the order of their turns. Each is on it at most once,
// so it needs no bound. Being on it promises nothing: the stage looks again when the turn comes.
class QpList {
 public:
  explicit QpList(bool QueuePair::*is_listed) : is_listed_{is_listed} {}

  void set_consumer(sim::Stage& stage) { turns_.set_consumer(stage); }
  sim::Probe<std::size_t>& level() { return turns_.level(); }

  Time ready_at() const { return turns_.ready_at(); }
  QueuePair& front() { return *turns_.front(); }
  std::size_t size() const { return turns_.size(); }
  const QueuePair& operator[](std::size_t place) const { return *turns_[place]; }

  void add(QueuePair& qp, Time ready) {
    if (qp.*is_listed_) return;
    qp.*is_listed_ = true;
    turns_.push(&qp, ready);
  }

  void pop() {
    front().*is_listed_ = false;
    turns_.pop();
  }

 private:
  bool QueuePair::*is_listed_;
  sim::Fifo<QueuePair*> turns_{SIZE_MAX};
};

}  // namespace hcasim::hca
