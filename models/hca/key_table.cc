#include "models/hca/key_table.h"

namespace hcasim::hca {

KeyTable::KeyTable(Chip& chip)
    : chip_{chip}, cache_{chip, CacheKind::mpt, chip.config.mpt_cache_entries} {}

const KeyEntry* KeyTable::find(Turn& turn, std::uint32_t index) {
  const auto locate = [&] { return chip_.formats.locate_key(index); };
  const auto decode = [&](ConstBytes bytes) { return chip_.formats.decode_key(bytes); };
  return cache_.load(turn, index, locate, decode);
}

void KeyTable::store(std::uint32_t index, const KeyEntry& entry) {
  const std::optional<Extent> home = chip_.formats.locate_key(index);
  if (!home) return;
  sim::BufferRef buffer = chip_.simulation.buffers.take();
  chip_.formats.encode_key(entry, buffer->bytes().first(home->length));
  chip_.pcie.write(home->address, std::move(buffer), 0, home->length);

  if (entry.state == KeyState::valid) {
    cache_.put(index, entry);
  } else {
    cache_.drop(index);
  }
}

void KeyTable::report(const Turn& turn, KeyFault fault, KeyUse use, KeyUser user,
                      const KeyEntry& entry, Key key, std::uint64_t address,
                      std::uint64_t length) const {
  chip_.probes.key_refused.emit({.time = turn.now,
                                 .cycle = chip_.cycle(),
                                 .use = use,
                                 .fault = fault,
                                 .index = chip_.formats.key_index(key),
                                 .key = key,
                                 .address = address,
                                 .length = length,
                                 .user = user,
                                 .entry = entry,
                                 .work = turn.work,
                                 .duplicate = turn.duplicate});
}

}  // namespace hcasim::hca
