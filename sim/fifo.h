#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "sim/invariant.h"
#include "sim/probe.h"
#include "sim/queue.h"
#include "sim/stage.h"

namespace hcasim::sim {

// A bounded queue between stages. Each item carries the time from which the consumer may take it,
// which is how a stage's latency is modelled. Items leave in order.
template <typename T>
class Fifo {
 public:
  explicit Fifo(std::size_t depth) : depth_{depth} {}

  void set_consumer(Stage& stage) { consumer_ = &stage; }
  void add_producer(Stage& stage) { producers_.push_back(&stage); }

  bool empty() const { return entries_.empty(); }
  bool full() const { return entries_.size() >= depth_; }
  std::size_t size() const { return entries_.size(); }
  const T& operator[](std::size_t place) const { return entries_[place].item; }
  Time ready_at() const { return empty() ? never : entries_.front().ready; }
  T& front() { return entries_.front().item; }
  const T& front() const { return entries_.front().item; }

  void push(T item, Time ready) {
    invariant(!full(), "a producer waits for room in a FIFO");
    entries_.push({std::move(item), ready});
    level_.emit(entries_.size());
    if (entries_.size() == 1) consumer_->wake();
  }

  void pop() {
    const bool was_full = full();
    entries_.pop();
    level_.emit(entries_.size());
    if (!was_full) return;
    for (Stage* producer : producers_) producer->wake();
  }

  // The size, after each change.
  Probe<std::size_t>& level() { return level_; }

 private:
  struct Entry {
    T item;
    Time ready;
  };

  std::size_t depth_;
  Queue<Entry> entries_;
  Stage* consumer_ = nullptr;
  std::vector<Stage*> producers_;
  Probe<std::size_t> level_;
};

}  // namespace hcasim::sim
