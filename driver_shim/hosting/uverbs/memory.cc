// Protection domains, regions and windows.

#include <rdma/ib_user_ioctl_verbs.h>

#include "driver_shim/hosting/uverbs/file.h"
#include "driver_shim/hosting/uverbs/marshal.h"
#include "models/host/pages.h"

namespace hcasim::hosting::uverbs {
namespace {

constexpr std::uint32_t change_translation = 1;
constexpr std::uint32_t change_pd = 2;
constexpr std::uint32_t change_access = 4;

// Hints that a card is free to ignore are let through. No card here has on-demand paging.
Result<verbs::Access> region_access(std::uint32_t flags) {
  constexpr std::uint32_t hints =
      IB_UVERBS_ACCESS_ZERO_BASED | IB_UVERBS_ACCESS_HUGETLB | 0x3ff0'0000U;
  constexpr std::uint32_t remote_changes =
      IB_UVERBS_ACCESS_REMOTE_WRITE | IB_UVERBS_ACCESS_REMOTE_ATOMIC;
  const verbs::Access access = access_of(flags);
  if ((flags & ~hints) != raw(access)) return Errno::einval;
  if ((flags & remote_changes) != 0 && !allows(access, verbs::Access::local_write))
    return Errno::einval;
  return access;
}

bool same_page_offset(std::uint64_t address, std::uint64_t iova) {
  return host::offset_in_page(host::VirtualAddress{address ^ iova}) == 0;
}

verbs::RegionSpec changed(const verbs::RegionSpec& spec, const verbs::RegionChange& change) {
  const auto range =
      change.range.value_or(verbs::RegionChange::Range{spec.address, spec.length, spec.iova});
  return {change.pd.value_or(spec.pd), range.address, range.length, range.iova,
          change.access.value_or(spec.access)};
}

}  // namespace

Errno File::alloc_pd(Call& call, const ib_uverbs_alloc_pd& /*request*/) {
  const Result<verbs::Pd> pd = driver_.alloc_pd(context());
  if (!pd) return pd.error();
  abi_->describe(*pd, call.provider());
  return call.answer(ib_uverbs_alloc_pd_resp{objects_.add(PdObject{*pd})});
}

Errno File::dealloc_pd(Call& /*call*/, const ib_uverbs_dealloc_pd& request) {
  return objects_.destroy<PdObject>(request.pd_handle,
                                    [&](const PdObject& pd) { return driver_.dealloc_pd(pd.pd); });
}

Errno File::reg_mr(Call& call, const ib_uverbs_reg_mr& request) {
  const Result<verbs::Access> access = region_access(request.access_flags);
  if (!access || !same_page_offset(request.start, request.hca_va)) return Errno::einval;
  const auto pd = objects_.find<PdObject>(request.pd_handle);
  if (!pd) return pd.error();
  const verbs::RegionSpec spec{.pd = (*pd)->pd,
                               .address = host::VirtualAddress{request.start},
                               .length = request.length,
                               .iova = request.hca_va,
                               .access = *access};
  const Result<bool> is_queue = abi_->announces_queue(spec, call.provider());
  if (!is_queue) return is_queue.error();
  if (*is_queue)
    return call.answer(ib_uverbs_reg_mr_resp{objects_.add(MrObject{std::nullopt, spec.address})});

  const Result<verbs::Key> key = driver_.register_region(spec);
  if (!key) return key.error();
  regions_[*key] = spec;
  return call.answer(
      ib_uverbs_reg_mr_resp{objects_.add(MrObject{*key, spec.address}), raw(*key), raw(*key)});
}

Errno File::rereg_mr(Call& call, const ib_uverbs_rereg_mr& request) {
  if (request.flags == 0) return Errno::einval;
  if ((request.flags & ~(change_translation | change_pd | change_access)) != 0)
    return Errno::eopnotsupp;
  const auto region = objects_.find<MrObject>(request.mr_handle);
  if (!region) return region.error();
  if (!(*region)->key) return Errno::einval;
  const verbs::Key key = (*region)->key.value();

  verbs::RegionChange change;
  if ((request.flags & change_translation) != 0) {
    if (!same_page_offset(request.start, request.hca_va)) return Errno::einval;
    change.range = {host::VirtualAddress{request.start}, request.length, request.hca_va};
  }
  if ((request.flags & change_access) != 0) {
    const Result<verbs::Access> access = region_access(request.access_flags);
    if (!access) return access.error();
    change.access = *access;
  }
  if ((request.flags & change_pd) != 0) {
    const auto pd = objects_.find<PdObject>(request.pd_handle);
    if (!pd) return pd.error();
    change.pd = (*pd)->pd;
  }
  const Errno outcome = driver_.reregister_region(key, change);
  if (outcome != Errno::ok) return outcome;
  regions_[key] = changed(regions_[key], change);
  return call.answer(ib_uverbs_rereg_mr_resp{raw(key), raw(key)});
}

Errno File::dereg_mr(Call& /*call*/, const ib_uverbs_dereg_mr& request) {
  return objects_.destroy<MrObject>(request.mr_handle, [&](const MrObject& region) {
    if (!region.key) {
      abi_->withdraw_queue(region.address);
      return Errno::ok;
    }
    const Errno outcome = driver_.deregister_region(*region.key);
    if (outcome == Errno::ok) regions_.erase(*region.key);
    return outcome;
  });
}

Errno File::alloc_mw(Call& call, const ib_uverbs_alloc_mw& request) {
  const auto pd = objects_.find<PdObject>(request.pd_handle);
  if (!pd) return pd.error();
  const verbs::WindowType type{request.mw_type};
  if (type != verbs::WindowType::one && type != verbs::WindowType::two) return Errno::einval;
  const Result<verbs::Key> key = driver_.alloc_window((*pd)->pd, type);
  if (!key) return key.error();
  return call.answer(ib_uverbs_alloc_mw_resp{objects_.add(MwObject{*key}), raw(*key)});
}

Errno File::dealloc_mw(Call& /*call*/, const ib_uverbs_dealloc_mw& request) {
  return objects_.destroy<MwObject>(request.mw_handle, [&](const MwObject& window) {
    return driver_.dealloc_window(window.key);
  });
}

}  // namespace hcasim::hosting::uverbs
