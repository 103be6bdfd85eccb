#include "driver_shim/mthca/driver/keys.h"

#include <algorithm>
#include <limits>

#include "driver_shim/verbs/limits.h"
#include "models/mthca/key_codec.h"

namespace hcasim::mthca::driver {

Result<Key> Keys::register_region(const verbs::RegionSpec& spec) {
  if (!core_.owners.has(spec.pd) || !verbs::is_valid_access(spec.access) || !is_valid_place(spec)) {
    return Errno::einval;
  }
  const Result<mellanox::Mapping> mapping = core_.mapper.map(
      core_.owners.memory_of(spec.pd), spec.address, std::max<std::uint64_t>(spec.length, 1),
      spec.iova, verbs::lets_card_write(spec.access) ? host::Pin::writable : host::Pin::read_only);
  if (!mapping) return mapping.error();
  return install({.pd = spec.pd, .access = spec.access, .start = spec.iova, .length = spec.length},
                 *mapping);
}

Result<Key> Keys::register_physical_region(const verbs::PhysicalRegionSpec& spec) {
  if (!core_.owners.has(spec.pd) || !verbs::is_valid_access(spec.access) ||
      !verbs::is_valid_range(spec.iova, spec.length) || !is_valid_page_list(spec)) {
    return Errno::einval;
  }
  const Result<mellanox::MttRun> run = core_.mtts().allocate(spec.pages);
  if (!run) return run.error();
  return install({.pd = spec.pd, .access = spec.access, .start = spec.iova, .length = spec.length},
                 {.mtts = *run, .log_page_size = spec.log_page_size});
}

Result<Key> Keys::register_dma_region(Pd pd, Access access) {
  if (!core_.owners.has(pd) || !verbs::is_valid_access(access)) return Errno::einval;
  return install({.pd = pd,
                  .access = access,
                  .length = std::numeric_limits<std::uint64_t>::max(),
                  .physical = true},
                 {.log_page_size = verbs::log_host_page_size});
}

Result<Key> Keys::install(hca::KeyEntry entry, const mellanox::Mapping& mapping) {
  const std::optional<std::uint32_t> index = indices_.allocate();
  if (!index) {
    core_.mapper.unmap(mapping);
    return Errno::enomem;
  }
  const auto last = last_keys_.find(*index);
  entry.key =
      with_next_tag(last == last_keys_.end() ? visible_key(core_.chip(), *index) : last->second);
  entry.state = hca::KeyState::valid;
  entry.pages = pages_of(mapping);
  // The card gets only what an MPT entry can say.
  entry = decode_mpt(core_.chip(), encode_mpt(core_.chip(), entry));

  const Errno outcome = core_.run([&](hca::Engine& engine) {
    const hca::KeyCommandResult result = engine.install_key(*index, entry);
    return Answer{result.status, result.at};
  });
  if (outcome != Errno::ok) {
    indices_.free(*index);
    core_.mapper.unmap(mapping);
    return outcome;
  }
  last_keys_.erase(*index);
  records_.emplace(*index, Record{core_.owners.owner_of(entry.pd), entry, mapping});
  core_.owners.hold(entry.pd);
  return entry.key;
}

// One key would end a receive's scatter list, and is passed over.
Key Keys::with_next_tag(Key key) const {
  do {
    key = visible_key(core_.chip(), internal_key(core_.chip(), key) + key_table.entries);
  } while (key == mellanox::DataSegment::end_of_list);
  return key;
}

Errno Keys::deregister(Key key) {
  const auto found = records_.find(key_index(core_.chip(), key));
  if (found == records_.end()) return Errno::einval;
  if (found->second.fmr && found->second.fmr->maps != 0) return Errno::ebusy;
  remove(found->first);
  return Errno::ok;
}

void Keys::destroy_all(ContextId context) {
  for (const std::uint32_t index : verbs::owned_by(context, records_)) remove(index);
}

void Keys::remove(std::uint32_t index) {
  core_.tear_down([index](hca::Engine& engine) {
    const hca::KeyCommandResult result = engine.remove_key(index);
    return Answer{result.status, result.at};
  });
  const Record& record = records_.at(index);
  core_.mapper.unmap(record.mapping);
  core_.owners.release(record.entry.pd);
  last_keys_[index] = record.entry.key;
  indices_.free(index);
  records_.erase(index);
}

}  // namespace hcasim::mthca::driver
