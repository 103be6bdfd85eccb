#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "driver_shim/checker/inspector.h"
#include "driver_shim/checker/mthca/fields.h"

namespace hcasim::mthca::inspection {

using checker::Rule;
using verbs::QueueId;

// What the queues of one context have in common.
struct Setting {
  Chip chip;
  verbs::ContextId context;
  checker::Reporter& reporter;
  const checker::Ledger& ledger;
  const verbs::ProgramMemory& memory;
};

// The part of watching a queue that is the same for all kinds.
class Queue {
 public:
  Queue(const Setting& setting, QueueId id) : setting_{setting}, id_{id} {}

  verbs::ContextId context() const { return setting_.context; }
  QueueId id() const { return id_; }

  // The message goes on from the queue's name, or from the WQE's if there is a slot.
  void report(Rule rule, std::optional<std::uint32_t> slot, std::string_view message,
              std::string expected, Fields fields = {}) const;

 protected:
  const Setting& setting() const { return setting_; }
  bool is_tavor() const { return setting_.chip == Chip::tavor; }

  template <typename L>
  L read(host::VirtualAddress address) const {
    L layout;
    setting_.memory.read(address, layout.bytes);
    return layout;
  }

  // Reports a record that is labelled as another queue's, or as another type.
  void check_label(const DoorbellRecord& record, RecordType type,
                   Rule rule = Rule::doorbell_record_invalid) const;

 private:
  Setting setting_;
  QueueId id_;
};

}  // namespace hcasim::mthca::inspection
