#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <variant>
#include <vector>

#include "driver_shim/subnet/directory.h"
#include "driver_shim/subnet/query.h"

namespace hcasim::subnet {

// The multicast groups and their members. A full member's join makes a group, which lasts until
// its last full member leaves.
class Groups {
 public:
  using Request = Query<MemberRecord>;
  using Outcome = std::variant<MemberRecord, Status>;
  enum class Listing { groups, members };

  static constexpr std::size_t max_groups = 1024;

  explicit Groups(const Directory& directory);

  // A port joins and leaves only for itself. A refusal changes nothing.
  Outcome join(Lid requester, const Request& request);
  Outcome leave(Lid requester, const Request& request);
  void leave_all(const Gid& port);

  std::vector<MemberRecord> find(const Request& query, Listing listing) const;

 private:
  struct Group {
    bool is_deserted() const;

    MemberRecord record;                  // with no port or join state
    std::map<Gid, std::uint8_t> members;  // the join state of each port
  };

  Status check_member(Lid requester, const Request& request) const;
  Outcome plan_group(const Node& founder, const Request& request) const;
  Lid unused_mlid() const;
  Gid unused_mgid() const;

  const Directory& directory_;
  std::map<Gid, Group> groups_;
};

}  // namespace hcasim::subnet
