#include <algorithm>
#include <utility>
#include <vector>

#include "driver_shim/mthca/driver/keys.h"
#include "driver_shim/verbs/limits.h"
#include "models/host/pages.h"
#include "models/mthca/key_codec.h"

// Fast memory regions. The CPU rewrites their table entries, and the card is not told.
namespace hcasim::mthca::driver {

Result<Key> Keys::alloc_fmr(const verbs::FmrSpec& spec) {
  // As in Linux, Arbel's translations must fit in one page of host memory.
  const bool too_long =
      core_.chip() == Chip::arbel && spec.max_pages > host::page_size / MttEntry::size;
  if (!core_.owners.has(spec.pd) || !verbs::is_valid_access(spec.access) || spec.max_pages == 0 ||
      too_long) {
    return Errno::einval;
  }
  const Result<mellanox::MttRun> run = core_.mtts().allocate(spec.max_pages);
  if (!run) return run.error();
  Result<Key> key = install({.pd = spec.pd, .access = spec.access},
                            {.mtts = *run, .log_page_size = verbs::log_host_page_size});
  if (key) records_.at(key_index(core_.chip(), *key)).fmr = Fmr{spec.max_pages};
  return key;
}

Keys::Record* Keys::find_fmr(Key key) {
  const auto found = records_.find(key_index(core_.chip(), key));
  return found != records_.end() && found->second.fmr ? &found->second : nullptr;
}

// The entry is software's while it changes, so the card never uses half of it.
Result<Key> Keys::map_fmr(Key key, std::span<const host::BusAddress> pages, std::uint64_t iova) {
  const verbs::PhysicalRegionSpec place{.pages = pages, .length = pages.size() * host::page_size};
  Record* const record = find_fmr(key);
  if (record == nullptr || record->fmr->maps == max_fmr_maps ||
      pages.size() > record->fmr->max_pages || !is_valid_page_list(place) ||
      iova % host::page_size != 0 || !verbs::is_valid_range(iova, place.length)) {
    return Errno::einval;
  }
  ++record->fmr->maps;
  hca::KeyEntry& entry = record->entry;
  entry.key = with_next_tag(entry.key);
  entry.start = iova;
  entry.length = place.length;

  const std::uint32_t index = key_index(core_.chip(), key);
  write_owner(*record, MptOwner::software);
  core_.mtts().write(record->mapping.mtts.value(), pages);
  constexpr std::size_t begin = MptEntry::key::offset;
  constexpr std::size_t end = MptEntry::length::offset + MptEntry::length::width;
  const MptEntry mpt = encode_mpt(core_.chip(), entry);
  core_.write_table(table_map::key(index) + begin,
                    ConstBytes{mpt.bytes}.subspan(begin, end - begin));
  write_owner(*record, MptOwner::hardware);
  core_.card().engine().note_key_rewritten(index, entry);

  // Writing the entry costs as much as two pages.
  const Key mapped = entry.key;
  core_.host().spend(host::CpuTask::map_pages,
                     core_.host().cpu().map_page * static_cast<std::int64_t>(pages.size() + 2));
  return mapped;
}

// One SYNC_TPT does for them all.
Errno Keys::unmap_fmrs(std::span<const Key> keys) {
  if (!std::ranges::all_of(keys, [this](Key key) { return find_fmr(key) != nullptr; })) {
    return Errno::einval;
  }
  std::vector<hca::KeyEntry> unmapped;
  for (const Key key : keys) {
    Record& record = *find_fmr(key);
    if (std::exchange(record.fmr->maps, 0) == 0) continue;
    write_owner(record, MptOwner::software);
    unmapped.push_back(record.entry);
    unmapped.back().state = hca::KeyState::invalid;
  }
  return core_.run([&](hca::Engine& engine) {
    engine.drop_cached_tables();
    for (const hca::KeyEntry& entry : unmapped) {
      engine.note_key_rewritten(key_index(core_.chip(), entry.key), entry);
    }
    return Answer{};
  });
}

void Keys::write_owner(const Record& record, MptOwner owner) {
  MptEntry mpt;
  mpt.set<MptEntry::owner>(owner);
  core_.write_table(table_map::key(key_index(core_.chip(), record.entry.key)),
                    ConstBytes{mpt.bytes}.first(1));
}

}  // namespace hcasim::mthca::driver
