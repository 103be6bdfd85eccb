#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "driver_shim/mlx4/driver/core.h"

namespace hcasim::mlx4::driver {

// The card's table of multicast groups. The first half is a hash table, and groups that collide
// are chained through the second.
class Groups {
 public:
  explicit Groups(Core& core);

  // Attaching twice is attaching once. ENOMEM: the group or the table is full.
  Errno attach(const verbs::Gid& gid, Qpn qpn, bool block_loopback);
  Errno detach(const verbs::Gid& gid, Qpn qpn);
  void detach_from_all(Qpn qpn);
  bool has_member(Qpn qpn) const { return memberships_.contains(qpn); }

 private:
  struct Group {
    std::uint32_t entry = 0;
    verbs::Gid gid;
    std::map<Qpn, bool> members;  // true if it is not to hear its own sends
  };
  using Chain = std::vector<Group>;

  Errno create(const verbs::Gid& gid);
  void remove(const verbs::Gid& gid, Qpn qpn);
  Errno write(const Chain& chain, std::size_t place);
  Errno write(const Group& group, std::uint32_t next);

  Core& core_;
  verbs::NumberAllocator overflow_;
  std::map<verbs::Gid, std::uint32_t> hashes_;  // of the groups that exist
  std::map<std::uint32_t, Chain> chains_;       // by hash
  std::map<Qpn, std::set<verbs::Gid>> memberships_;
};

}  // namespace hcasim::mlx4::driver
