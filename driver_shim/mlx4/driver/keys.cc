#include "driver_shim/mlx4/driver/keys.h"

#include <algorithm>
#include <limits>

#include "driver_shim/verbs/limits.h"
#include "models/host/pages.h"
#include "models/mlx4/layouts/codes.h"
#include "sim/thread.h"

namespace hcasim::mlx4::driver {
namespace {

using verbs::is_valid_access;
using verbs::is_valid_range;
using verbs::lets_card_write;

void place(MptEntry& entry, const Mapping& mapping) {
  entry.set<MptEntry::mtt_offset>(mapping.mtt_offset());
  entry.set<MptEntry::log_page_bytes>(mapping.log_page_size);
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

Command removal(std::uint32_t slot) {
  return {.opcode = CommandOpcode::hw2sw_mpt,
          .in_modifier = slot,
          .opcode_modifier = hw2sw_without_mailbox};
}

void spend_on_pages(const Mapping& mapping, Time each) {
  if (mapping.memory == nullptr) return;
  const std::uint64_t bytes = host::offset_in_page(mapping.address) + mapping.pinned_bytes;
  sim::sleep_for(each * static_cast<std::int64_t>(host::pages_for(bytes)));
}

}  // namespace

Keys::Keys(Core& core, verbs::Owners& owners)
    : core_{core}, owners_{owners}, slots_{core.first_mpt(), core.profile.mpt.entries()} {}

// Memory is pinned for writing wherever it can be, so that a re-registration may add rights.
Result<Keys::Backing> Keys::map(const verbs::RegionSpec& spec) {
  if (!is_valid_place(spec)) return Errno::einval;
  const auto attempt = [&](host::Pin use) -> Result<Backing> {
    const Result<Mapping> mapping =
        core_.mapper.map(owners_.memory_of(spec.pd), spec.address,
                         std::max<std::uint64_t>(spec.length, 1), spec.iova, use);
    if (!mapping) return mapping.error();
    spend_on_pages(*mapping, core_.cpu.pin_page);
    return Backing{*mapping, use == host::Pin::writable};
  };
  Result<Backing> writable = attempt(host::Pin::writable);
  if (writable.error() != Errno::efault || lets_card_write(spec.access)) return writable;
  return attempt(host::Pin::read_only);
}

Result<Key> Keys::register_region(const verbs::RegionSpec& spec) {
  if (!owners_.has(spec.pd) || !is_valid_access(spec.access)) return Errno::einval;
  const Result<Backing> backing = map(spec);
  if (!backing) return backing.error();
  return install(spec.pd, region_entry(spec.access, spec.iova, spec.length), *backing);
}

Result<Key> Keys::register_physical_region(const verbs::PhysicalRegionSpec& spec) {
  if (!owners_.has(spec.pd) || !is_valid_access(spec.access) ||
      !is_valid_range(spec.iova, spec.length) || !is_valid_page_list(spec)) {
    return Errno::einval;
  }
  const Result<MttRun> run = core_.mtts.allocate(spec.pages);
  if (!run) return run.error();
  MptEntry entry = region_entry(spec.access, spec.iova, spec.length);
  if (core_.attributes.memory_extensions) allow_fast_registration(entry, *run);
  return install(spec.pd, entry, {{.mtts = *run, .log_page_size = spec.log_page_size}});
}

Result<Key> Keys::register_dma_region(Pd pd, Access access) {
  if (!owners_.has(pd) || !is_valid_access(access)) return Errno::einval;
  MptEntry entry = region_entry(access, 0, std::numeric_limits<std::uint64_t>::max());
  entry.set<MptEntry::physical>(true);
  return install(pd, entry, {{.log_page_size = log_icm_page_bytes}});
}

Result<Key> Keys::alloc_fast_region(Pd pd, std::uint32_t max_pages) {
  if (!core_.attributes.memory_extensions) return Errno::eopnotsupp;
  if (!owners_.has(pd) || max_pages == 0 || max_pages > core_.attributes.max_fast_reg_pages) {
    return Errno::einval;
  }
  const Result<MttRun> run = core_.mtts.allocate(max_pages);
  if (!run) return run.error();
  MptEntry entry = region_entry(Access::none, 0, 0);
  entry.set<MptEntry::status>(MptStatus::free);
  entry.set<MptEntry::local_read>(false);
  allow_fast_registration(entry, *run);
  return install(pd, entry, {{.mtts = *run}});
}

Result<Key> Keys::alloc_window(Pd pd, hca::WindowType type) {
  const bool type_2 = type == hca::WindowType::two;
  if (!(type_2 ? core_.attributes.type_2_windows : core_.attributes.type_1_windows))
    return Errno::eopnotsupp;
  if (!owners_.has(pd)) return Errno::einval;
  MptEntry entry;
  if (type_2) {
    entry.set<MptEntry::status>(MptStatus::free);
    entry.set<MptEntry::bound_to_qp>(true);
    entry.set<MptEntry::invalidation>(MptEntry::local_and_remote);
  }
  return install(pd, entry, {});
}

Result<Key> Keys::install(Pd pd, MptEntry entry, const Backing& backing) {
  const Result<std::uint32_t> slot = core_.claim(slots_, core_.profile.mpt);
  if (!slot) {
    core_.mapper.unmap(backing.mapping);
    return slot.error();
  }
  const std::uint32_t index = generation_ | *slot;
  entry.set<MptEntry::index>(index);
  entry.set<MptEntry::pd>(pd);
  place(entry, backing.mapping);
  if (const Errno outcome = give_to_card(entry); outcome != Errno::ok) {
    slots_.free(*slot);
    core_.mapper.unmap(backing.mapping);
    return outcome;
  }
  const Key key = key_of(index);
  records_.emplace(hca::with_tag(key, 0), Record{owners_.owner_of(pd), entry, backing});
  owners_.hold(pd);
  return key;
}

Errno Keys::check(const Record& record, const verbs::RegionChange& change) const {
  const Pd pd = change.pd.value_or(record.pd());
  const Access access = change.access.value_or(Access::none);
  if (record.backing.mapping.memory == nullptr || !owners_.has(pd) ||
      owners_.owner_of(pd) != record.context || !is_valid_access(access)) {
    return Errno::einval;
  }
  return lets_card_write(access) && !record.backing.writable ? Errno::eperm : Errno::ok;
}

// All that can be refused comes first, so a region that cannot be changed stays as it was.
Errno Keys::reregister_region(Key key, const verbs::RegionChange& change) {
  const auto found = records_.find(hca::with_tag(key, 0));
  if (found == records_.end()) return Errno::einval;
  Record& record = found->second;
  if (const Errno fault = check(record, change); fault != Errno::ok) return fault;

  Record changed = record;
  changed.entry.set<MptEntry::pd>(change.pd.value_or(record.pd()));
  if (change.access) set_access(changed.entry, *change.access);
  if (const auto& range = change.range) {
    const Result<Backing> backing =
        map({changed.pd(), range->address, range->length, range->iova, access_of(changed.entry)});
    if (!backing) return backing.error();
    changed.backing = *backing;
    changed.entry.set<MptEntry::start>(range->iova);
    changed.entry.set<MptEntry::length>(range->length);
    place(changed.entry, backing->mapping);
  }
  Errno outcome = take_from_card(record.entry);
  if (outcome == Errno::ok) outcome = give_to_card(changed.entry);
  if (outcome == Errno::ok) {
    owners_.hold(changed.pd());
    owners_.release(record.pd());
    std::swap(record, changed);
  }
  if (change.range) {
    spend_on_pages(changed.backing.mapping, core_.cpu.unpin_page);
    core_.mapper.unmap(changed.backing.mapping);
  }
  return outcome;
}

Errno Keys::remove(Key key, bool is_window) {
  const auto found = records_.find(hca::with_tag(key, 0));
  if (found == records_.end() || found->second.is_window() != is_window) return Errno::einval;
  // Bound windows are the only reason to keep a key: otherwise the card has lost it, or has failed.
  if (take_from_card(found->second.entry) == Errno::ebusy) return Errno::ebusy;
  spend_on_pages(found->second.backing.mapping, core_.cpu.unpin_page);
  forget(found->first);
  return Errno::ok;
}

void Keys::destroy_all(ContextId context) {
  std::vector<Key> keys = verbs::owned_by(context, records_);
  std::stable_partition(keys.begin(), keys.end(),
                        [this](Key key) { return records_.at(key).is_window(); });
  for (const Key key : keys) {
    core_.commands.tear_down(removal(slot_of(records_.at(key).entry)));
    forget(key);
  }
}

void Keys::forget(Key key) {
  const Record& record = records_.at(key);
  core_.mapper.unmap(record.backing.mapping);
  owners_.release(record.pd());
  slots_.free(slot_of(record.entry));
  generation_ += core_.profile.mpt.entries();
  records_.erase(key);
}

std::uint32_t Keys::slot_of(const MptEntry& entry) const {
  return entry.get<MptEntry::index>() % core_.profile.mpt.entries();
}

Errno Keys::give_to_card(const MptEntry& entry) {
  return core_.commands.run(
      {.opcode = CommandOpcode::sw2hw_mpt, .in_modifier = slot_of(entry), .input = entry.bytes});
}

Errno Keys::take_from_card(const MptEntry& entry) {
  return core_.commands.run(removal(slot_of(entry)));
}

}  // namespace hcasim::mlx4::driver
