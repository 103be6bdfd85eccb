#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "driver_shim/mthca/driver/core.h"

namespace hcasim::mthca::driver {

class Srqs {
 public:
  explicit Srqs(Core& core) : core_{core}, numbers_{numbers_in(srq_table)} {}

  Result<Srqn> create(const verbs::SrqSpec& spec);
  Errno modify(Srqn srqn, const verbs::SrqChange& change);
  Result<verbs::SrqAttributes> query(Srqn srqn);
  Errno destroy(Srqn srqn);
  void destroy_all(ContextId context);

  std::optional<ContextId> owner_of(Srqn srqn) const { return verbs::owner_in(records_, srqn); }
  void hold(Srqn srqn) { ++records_.at(srqn).users; }
  void release(Srqn srqn) { --records_.at(srqn).users; }

 private:
  struct Record {
    ContextId context;
    verbs::SrqSpec spec;
    mellanox::QueueMemory memory;
    std::uint32_t users = 0;
  };

  Core& core_;
  verbs::NumberAllocator numbers_;
  std::map<Srqn, Record> records_;
};

}  // namespace hcasim::mthca::driver
