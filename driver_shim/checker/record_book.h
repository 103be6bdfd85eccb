#pragma once

#include <map>
#include <utility>

#include "driver_shim/checker/inspector.h"

namespace hcasim::checker {

// The doorbell records of the live queues, no two of which may overlap.
class RecordBook {
 public:
  void enter(Reporter& reporter, verbs::ContextId context, QueueId queue, const Records& records);
  void strike(QueueId queue);

 private:
  struct Entry {
    QueueId queue;
    std::uint32_t bytes = 0;
  };
  using Entries = std::multimap<std::pair<verbs::ContextId, host::VirtualAddress>, Entry>;

  const Entry* overlapping(verbs::ContextId context, const Record& record) const;

  Entries entries_;
  std::multimap<QueueId, Entries::iterator> by_queue_;
};

}  // namespace hcasim::checker
