#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "driver_shim/mlx4/driver/xrc_domains.h"

namespace hcasim::mlx4::driver {

class Srqs {
 public:
  Srqs(Core& core, verbs::Owners& owners, Cqs& cqs, XrcDomains& xrc_domains);

  Result<Srqn> create(const verbs::SrqSpec& spec);
  Errno modify(Srqn srqn, const verbs::SrqChange& change);
  Result<verbs::SrqAttributes> query(Srqn srqn);
  Errno destroy(Srqn srqn);
  void destroy_all(ContextId context);

  std::optional<ContextId> owner_of(Srqn srqn) const;
  bool is_xrc(Srqn srqn) const { return records_.at(srqn).spec.xrc.has_value(); }
  // For the QPs that receive from it.
  void hold(Srqn srqn) { ++records_.at(srqn).users; }
  void release(Srqn srqn) { --records_.at(srqn).users; }

 private:
  struct Record {
    ContextId context;
    verbs::SrqSpec spec;
    QueueMemory memory;
    std::uint32_t users = 0;
  };

  bool is_valid(const verbs::SrqSpec& spec) const;
  Errno start(Srqn srqn, const verbs::SrqSpec& spec, const QueueMemory& memory);

  Core& core_;
  verbs::Owners& owners_;
  Cqs& cqs_;
  XrcDomains& xrc_domains_;
  verbs::NumberAllocator numbers_;
  std::map<Srqn, Record> records_;
};

}  // namespace hcasim::mlx4::driver
