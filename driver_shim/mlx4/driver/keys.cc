#include <algorithm>
#include <limits>
#include <mutex>

#include "driver_shim/mlx4/driver/driver.h"
#include "models/host/pages.h"
#include "models/mlx4/layouts/codes.h"

namespace hcasim::mlx4::driver {
namespace {

constexpr std::uint8_t log_largest_page = 31;

constexpr bool is_valid_access(Access access) {
  return !hca::needs_local_write(access) || allows(access, Access::local_write);
}

constexpr bool is_valid_range(std::uint64_t start, std::uint64_t length) {
  return length != 0 && start + (length - 1) >= start;
}

bool is_valid_page_list(const verbs::PhysicalRegionSpec& spec) {
  if (spec.log_page_size < log_icm_page_bytes || spec.log_page_size > log_largest_page)
    return false;
  const std::uint64_t size = std::uint64_t{1} << spec.log_page_size;
  const auto aligned = [size](host::BusAddress page) { return raw(page) % size == 0; };
  return !spec.pages.empty() && std::ranges::all_of(spec.pages, aligned) &&
         spec.length <= spec.pages.size() * size - spec.iova % size;
}

// Linux enables invalidation on every region. The fast-register bit is what allows it.
MptEntry region_entry(Access access, std::uint64_t iova, std::uint64_t length) {
  MptEntry entry;
  entry.set<MptEntry::status>(MptStatus::software);
  entry.set<MptEntry::mio>(true);
  entry.set<MptEntry::region>(true);
  entry.set<MptEntry::invalidation>(MptEntry::local_and_remote);
  set_access(entry, access);
  entry.set<MptEntry::start>(iova);
  entry.set<MptEntry::length>(length);
  return entry;
}

void allow_fast_registration(MptEntry& entry, const MttRun& room) {
  entry.set<MptEntry::fast_register>(true);
  entry.set<MptEntry::remote_access_enabled>(true);
  entry.set<MptEntry::mtt_entries>(room.entries());
}

}  // namespace

Result<Key> Driver::register_region(const verbs::RegionSpec& spec) {
  const std::scoped_lock lock{mutex_};
  if (!domains_.contains(spec.pd) || !is_valid_access(spec.access) ||
      !is_valid_range(raw(spec.address), spec.length) || !is_valid_range(spec.iova, spec.length) ||
      host::offset_in_page(spec.address) != spec.iova % host::page_size) {
    return Errno::einval;
  }
  const Result<Mapping> mapping =
      map(domains_.at(spec.pd).context, spec.address, spec.length, spec.iova);
  if (!mapping) return mapping.error();
  return install(spec.pd, region_entry(spec.access, spec.iova, spec.length), *mapping);
}

Result<Key> Driver::register_physical_region(const verbs::PhysicalRegionSpec& spec) {
  const std::scoped_lock lock{mutex_};
  if (!domains_.contains(spec.pd) || !is_valid_access(spec.access) ||
      !is_valid_range(spec.iova, spec.length) || !is_valid_page_list(spec)) {
    return Errno::einval;
  }
  const Result<MttRun> run = core_.mtts.allocate(spec.pages);
  if (!run) return run.error();
  MptEntry entry = region_entry(spec.access, spec.iova, spec.length);
  if (attributes_.memory_extensions) allow_fast_registration(entry, *run);
  return install(spec.pd, entry, {.mtts = *run, .log_page_size = spec.log_page_size});
}

Result<Key> Driver::register_dma_region(Pd pd, Access access) {
  const std::scoped_lock lock{mutex_};
  if (!domains_.contains(pd) || !is_valid_access(access)) return Errno::einval;
  MptEntry entry = region_entry(access, 0, std::numeric_limits<std::uint64_t>::max());
  entry.set<MptEntry::physical>(true);
  return install(pd, entry, {.log_page_size = log_icm_page_bytes});
}

Result<Key> Driver::alloc_fast_region(Pd pd, std::uint32_t max_pages) {
  const std::scoped_lock lock{mutex_};
  if (!attributes_.memory_extensions) return Errno::eopnotsupp;
  if (!domains_.contains(pd) || max_pages == 0 || max_pages > attributes_.max_fast_reg_pages) {
    return Errno::einval;
  }
  const Result<MttRun> run = core_.mtts.allocate(max_pages);
  if (!run) return run.error();
  MptEntry entry = region_entry(Access::none, 0, 0);
  entry.set<MptEntry::status>(MptStatus::free);
  entry.set<MptEntry::local_read>(false);
  allow_fast_registration(entry, *run);
  return install(pd, entry, {.mtts = *run});
}

Result<Key> Driver::alloc_window(Pd pd, hca::WindowType type) {
  const std::scoped_lock lock{mutex_};
  const bool type_2 = type == hca::WindowType::two;
  if (!(type_2 ? attributes_.type_2_windows : attributes_.type_1_windows)) return Errno::eopnotsupp;
  if (!domains_.contains(pd)) return Errno::einval;
  MptEntry entry;
  if (type_2) {
    entry.set<MptEntry::status>(MptStatus::free);
    entry.set<MptEntry::bound_to_qp>(true);
    entry.set<MptEntry::invalidation>(MptEntry::local_and_remote);
  }
  return install(pd, entry, {});
}

Errno Driver::deregister_region(Key key) { return remove_key(key, false); }

Errno Driver::dealloc_window(Key key) { return remove_key(key, true); }

Result<Key> Driver::install(Pd pd, MptEntry entry, const Mapping& mapping) {
  Domain& domain = domains_.at(pd);
  const Result<std::uint32_t> slot = claim(mpt_slots_, core_.profile.mpt);
  if (!slot) {
    unmap(domain.context, mapping);
    return slot.error();
  }
  const std::uint32_t index = key_generation_ | *slot;
  entry.set<MptEntry::index>(index);
  entry.set<MptEntry::pd>(pd);
  entry.set<MptEntry::mtt_offset>(mapping.mtts ? mapping.mtts->offset() : 0);
  entry.set<MptEntry::log_page_bytes>(mapping.log_page_size);
  const Errno outcome = core_.commands.run(
      {.opcode = CommandOpcode::sw2hw_mpt, .in_modifier = *slot, .input = entry.bytes});
  if (outcome != Errno::ok) {
    mpt_slots_.free(*slot);
    unmap(domain.context, mapping);
    return outcome;
  }
  const Key key = key_of(index);
  keys_.emplace(hca::with_tag(key, 0),
                KeyRecord{domain.context, pd, !entry.get<MptEntry::region>(), mapping});
  ++domain.users;
  return key;
}

Errno Driver::remove_key(Key key, bool is_window) {
  const std::scoped_lock lock{mutex_};
  const auto found = keys_.find(hca::with_tag(key, 0));
  if (found == keys_.end() || found->second.is_window != is_window) return Errno::einval;
  const std::uint32_t slot = index_of(key) % core_.profile.mpt.entries();
  const Errno outcome = core_.commands.run({.opcode = CommandOpcode::hw2sw_mpt,
                                            .in_modifier = slot,
                                            .opcode_modifier = hw2sw_without_mailbox});
  if (outcome != Errno::ok) return outcome;

  const KeyRecord& record = found->second;
  unmap(record.context, record.mapping);
  --domains_.at(record.pd).users;
  keys_.erase(found);
  mpt_slots_.free(slot);
  key_generation_ += core_.profile.mpt.entries();
  return Errno::ok;
}

}  // namespace hcasim::mlx4::driver
