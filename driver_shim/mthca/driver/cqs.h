#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "driver_shim/mthca/driver/core.h"

namespace hcasim::mthca::driver {

class Cqs {
 public:
  explicit Cqs(Core& core) : core_{core}, numbers_{numbers_in(cq_table)} {}

  Result<Cqn> create(const verbs::CqSpec& spec);
  Errno resize(Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer);
  Errno destroy(Cqn cqn);
  void destroy_all(ContextId context);

  std::optional<ContextId> owner_of(Cqn cqn) const { return verbs::owner_in(records_, cqn); }
  void hold(Cqn cqn) { ++records_.at(cqn).users; }
  void release(Cqn cqn) { --records_.at(cqn).users; }

 private:
  struct Record {
    ContextId context;
    mellanox::QueueMemory memory;
    std::uint32_t users = 0;
  };

  Core& core_;
  verbs::NumberAllocator numbers_;
  std::map<Cqn, Record> records_;
};

}  // namespace hcasim::mthca::driver
