#include "models/hca/key_table.h"

namespace hcasim::hca {
namespace {

// See Traits::remaps_keys. The index comes lowest, since it picks the cache's set.
std::uint64_t whole_key_tag(std::uint32_t index, Key key) {
  return std::uint64_t{raw(key)} << 32 | std::uint64_t{1} << 31 | index;
}

std::uint32_t index_in_tag(std::uint64_t tag) { return tag & 0x7fff'ffff; }

}  // namespace

KeyTable::KeyTable(Chip& chip, TranslationTable& translations)
    : chip_{chip},
      translations_{translations},
      cache_{chip, CacheKind::mpt, chip.config.mpt_cache_entries} {}

const KeyEntry* KeyTable::find(Turn& turn, std::uint32_t index) {
  const auto locate = [&] { return chip_.formats.locate_key(index); };
  const KeyEntry* entry =
      cache_.load(turn, index, locate, [&](ConstBytes bytes) { return decode(index, bytes); });
  if (entry == nullptr || !chip_.traits().remaps_keys) return entry;
  return entry->state == KeyState::valid ? entry : use_once(index, *entry);
}

const KeyEntry* KeyTable::find(Turn& turn, Key key) {
  const std::uint32_t index = chip_.formats.key_index(key);
  if (!chip_.traits().remaps_keys) return find(turn, index);

  const auto locate = [&] { return chip_.formats.locate_key(index); };
  const auto decode_afresh = [&](ConstBytes bytes) {
    const KeyEntry entry = decode(index, bytes);
    if (!entry.physical) translations_.drop(entry.pages, entry.length);
    return entry;
  };
  const std::uint64_t tag = whole_key_tag(index, key);
  const KeyEntry* entry = cache_.load(turn, tag, locate, decode_afresh);
  if (entry == nullptr || (entry->state == KeyState::valid && entry->key == key)) return entry;
  return use_once(tag, *entry);
}

KeyEntry KeyTable::decode(std::uint32_t index, ConstBytes bytes) const {
  if (!chip_.traits().private_keys) return chip_.formats.decode_key(bytes);
  const auto found = private_entries_.find(index);
  return found == private_entries_.end() ? KeyEntry{} : found->second;
}

const KeyEntry* KeyTable::use_once(std::uint64_t tag, const KeyEntry& entry) {
  used_once_ = entry;
  cache_.drop(tag);
  return &used_once_;
}

void KeyTable::store(std::uint32_t index, const KeyEntry& entry) {
  const std::optional<Extent> home = chip_.formats.locate_key(index);
  if (!home) return;
  if (chip_.traits().private_keys) {
    private_entries_[index] = entry;
  } else {
    sim::BufferRef buffer = chip_.simulation.buffers.take();
    chip_.formats.encode_key(entry, buffer->bytes().first(home->length));
    chip_.write_table(*home, std::move(buffer));
  }

  std::uint64_t tag = index;
  if (chip_.traits().remaps_keys) {
    cache_.drop_if([index](std::uint64_t other) { return index_in_tag(other) == index; });
    tag = whole_key_tag(index, entry.key);
  }
  if (entry.state == KeyState::valid) {
    cache_.put(tag, entry);
  } else {
    cache_.drop(tag);
  }
}

void KeyTable::report(Turn& turn, KeyFault fault, KeyUse use, KeyUser user, const KeyEntry& entry,
                      Key key, std::uint64_t address, std::uint64_t length) const {
  turn.refusal = {use, fault};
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
