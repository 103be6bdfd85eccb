#pragma once

#include <map>
#include <optional>

#include "driver_shim/i40iw/driver/core.h"

namespace hcasim::i40iw::driver {

class Cqs {
 public:
  explicit Cqs(Core& core);

  Result<Cqn> create(const verbs::CqSpec& spec);
  Errno destroy(Cqn cqn);
  void destroy_all(ContextId context);

  std::optional<ContextId> owner_of(Cqn cqn) const { return verbs::owner_in(records_, cqn); }
  void hold(Cqn cqn) { ++records_.at(cqn).users; }
  void release(Cqn cqn) { --records_.at(cqn).users; }

 private:
  struct Record {
    ContextId context;
    Holding holding;
    std::uint32_t users = 0;
  };

  Core& core_;
  verbs::NumberAllocator numbers_;
  std::map<Cqn, Record> records_;
};

}  // namespace hcasim::i40iw::driver
