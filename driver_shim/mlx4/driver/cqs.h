#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "driver_shim/mlx4/driver/core.h"
#include "driver_shim/verbs/owners.h"
#include "models/mlx4/layouts/contexts.h"

namespace hcasim::mlx4::driver {

class Cqs {
 public:
  Cqs(Core& core, verbs::Owners& owners);

  Result<Cqn> create(const verbs::CqSpec& spec);
  Errno resize(Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer);
  Errno moderate(Cqn cqn, verbs::CqModeration moderation);
  Errno destroy(Cqn cqn);
  void destroy_all(ContextId context);

  std::optional<ContextId> owner_of(Cqn cqn) const;
  // For the QPs and SRQs that complete to it.
  void hold(Cqn cqn) { ++records_.at(cqn).users; }
  void release(Cqn cqn) { --records_.at(cqn).users; }

 private:
  struct Record {
    ContextId context;
    QueueMemory memory;
    std::uint32_t entries;
    std::uint32_t users = 0;
  };

  bool is_valid_size(std::uint32_t entries) const;
  QueuePlace place_of(host::VirtualAddress buffer, std::uint32_t entries) const;
  Errno start(Cqn cqn, const verbs::CqSpec& spec, const QueueMemory& memory);
  Errno modify(Cqn cqn, std::uint8_t what, const CqContext& context);

  Core& core_;
  verbs::Owners& owners_;
  verbs::NumberAllocator numbers_;
  std::map<Cqn, Record> records_;
};

}  // namespace hcasim::mlx4::driver
