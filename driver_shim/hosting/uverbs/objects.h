#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <variant>

#include "driver_shim/hosting/uverbs/provider_abi.h"
#include "driver_shim/hosting/uverbs/qp_type.h"
#include "driver_shim/verbs/allocators.h"

// What a program's handles stand for. The driver knows which objects use which.
namespace hcasim::hosting::uverbs {

struct PdObject {
  verbs::Pd pd;
};

struct MrObject {
  std::optional<verbs::Key> key;  // none if it only announced a queue
  host::VirtualAddress address;
};

struct MwObject {
  verbs::Key key;
};

struct XrcdObject {
  verbs::Xrcd domain;
  std::optional<Inode> inode;
};

struct CqObject {
  verbs::Cqn cqn;
  std::uint32_t entries;
};

struct SrqObject {
  verbs::Srqn srqn;
  std::uint32_t max_sge;
  bool xrc;
};

struct QpObject {
  verbs::Qpn qpn;
  QpType type;
  QpCapacity capacity;
  bool signal_all = false;
  std::set<std::pair<verbs::Gid, verbs::Lid>> groups;
};

// The objects of one open file. All kinds share one range of handles, as in Linux.
class Objects {
 public:
  using Object =
      std::variant<PdObject, MrObject, MwObject, XrcdObject, CqObject, SrqObject, QpObject>;

  std::uint32_t add(Object object) {
    const std::uint32_t handle = handles_.allocate().value();
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  void remove(std::uint32_t handle) {
    objects_.erase(handle);
    handles_.free(handle);
  }

  template <typename Kind>
  Result<Kind*> find(std::uint32_t handle) {
    const auto found = objects_.find(handle);
    if (found == objects_.end()) return Errno::enoent;
    if (Kind* const object = std::get_if<Kind>(&found->second)) return object;
    return Errno::einval;
  }

  // Removes an object if `free` succeeds with it.
  template <typename Kind, typename Free>
  Errno destroy(std::uint32_t handle, Free free) {
    const Result<Kind*> object = find<Kind>(handle);
    const Errno outcome = object ? free(**object) : object.error();
    if (outcome == Errno::ok) remove(handle);
    return outcome;
  }

  const std::map<std::uint32_t, Object>& all() const { return objects_; }

 private:
  verbs::NumberAllocator handles_{0, UINT32_MAX};
  std::map<std::uint32_t, Object> objects_;
};

}  // namespace hcasim::hosting::uverbs
