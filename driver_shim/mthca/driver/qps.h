#pragma once

#include <map>
#include <optional>
#include <set>

#include "driver_shim/mthca/driver/cqs.h"
#include "driver_shim/mthca/driver/srqs.h"

namespace hcasim::mthca::driver {

// QPs, and the multicast groups that they are in.
class Qps {
 public:
  Qps(Core& core, const verbs::DeviceAttributes& card, Cqs& cqs, Srqs& srqs);

  Result<Qpn> create(const verbs::QpSpec& spec);
  Errno modify(Qpn qpn, const verbs::QpAttributes& change);
  Result<verbs::QpAttributes> query(Qpn qpn);
  Errno destroy(Qpn qpn);
  void destroy_all(ContextId context);
  std::optional<ContextId> owner_of(Qpn qpn) const { return verbs::owner_in(records_, qpn); }

  Errno attach(Qpn qpn, const verbs::Gid& group, hca::Lid lid);
  Errno detach(Qpn qpn, const verbs::Gid& group, hca::Lid lid);

 private:
  struct Record {
    ContextId context;
    verbs::QpSpec spec;
    mellanox::QueueMemory memory;
    verbs::QpAttributes attributes;
    std::set<verbs::Gid> groups;
  };

  bool is_valid(const verbs::QpSpec& spec) const;
  Result<Qpn> claim_number(verbs::QpRole role);
  Errno check(const Record& qp, const verbs::QpAttributes& change) const;
  Record* find_member(Qpn qpn, const verbs::Gid& group, hca::Lid lid);
  void leave(Qpn qpn, const verbs::Gid& group);
  void remove(Qpn qpn);

  Core& core_;
  const verbs::DeviceAttributes& card_;
  Cqs& cqs_;
  Srqs& srqs_;
  verbs::NumberAllocator numbers_;
  std::map<Qpn, Record> records_;
};

}  // namespace hcasim::mthca::driver
