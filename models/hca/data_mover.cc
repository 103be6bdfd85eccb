#include "models/hca/data_mover.h"

#include <algorithm>

namespace hcasim::hca {
namespace {

struct Place {
  const Sge* sge = nullptr;
  std::uint32_t offset = 0;
};

Place find_place(std::span<const Sge> sges, std::uint64_t offset) {
  for (const Sge& sge : sges) {
    if (offset < sge.length) return {&sge, static_cast<std::uint32_t>(offset)};
    offset -= sge.length;
  }
  return {};
}

Translation untranslated(std::uint64_t bus_address) {
  return {Progress::done, host::BusAddress{bus_address},
          host::page_size - static_cast<std::uint32_t>(bus_address % host::page_size)};
}

}  // namespace

Progress DataMover::read(Turn& turn, const KeyedMemory& from, Transfer& transfer) {
  return move(turn, Direction::from_host, from, transfer);
}

Progress DataMover::write(Turn& turn, const KeyedMemory& to, Transfer& transfer) {
  return move(turn, Direction::to_host, to, transfer);
}

Progress DataMover::check(Turn& turn, KeyUser user, KeyUse use, const Sge& range) {
  const KeyEntry* entry = keys_.find(turn, range.key);
  if (entry == nullptr) return Progress::stalled;
  const KeyVerdict fault = check_access(*entry, user, use, range);
  if (!fault) return Progress::done;
  keys_.report(turn, *fault, use, user, *entry, range.key, range.address, range.length);
  return Progress::refused;
}

SlotRun DataMover::locate(Turn& turn, const Ring& ring, std::uint32_t counter) {
  const Translation found = resolve(turn, ring, ring.offset_of(counter));
  if (found.progress != Progress::done) return {found.progress};
  if (found.contiguous < ring.stride) return {Progress::refused};
  return {Progress::done, found.address,
          std::min(found.contiguous / ring.stride, ring.entries - ring.slot_of(counter))};
}

Time DataMover::reads_drained_at(std::uint32_t key_index) const {
  Time drained{};
  for (const PendingRead& read : pending_reads_) {
    if (read.key_index == key_index) drained = read.finished;
  }
  return drained;
}

Progress DataMover::move(Turn& turn, Direction direction, const KeyedMemory& memory,
                         Transfer& transfer) {
  while (transfer.moved < transfer.size()) {
    const Place place = find_place(memory.sges, memory.offset + transfer.moved);
    if (place.sge == nullptr) return Progress::refused;
    Sge sge = *place.sge;
    if (memory.may_overhang) {
      sge.length =
          place.offset + std::min(sge.length - place.offset, transfer.size() - transfer.moved);
    }
    const Translation found = resolve(turn, memory, sge, place.offset);
    if (found.progress != Progress::done) return found.progress;

    const std::uint32_t at = transfer.begin + transfer.moved;
    const std::uint32_t length =
        std::min({transfer.end - at, place.sge->length - place.offset, found.contiguous});
    if (direction == Direction::from_host) {
      transfer.finished = chip_.pcie.read(found.address, transfer.buffer, at, length);
      note_read(place.sge->key, turn.now, transfer.finished);
    } else {
      transfer.finished = chip_.pcie.write(found.address, transfer.buffer, at, length);
    }
    chip_.trace(
        turn,
        direction == Direction::from_host ? sim::Step::payload_read : sim::Step::payload_write,
        turn.now, transfer.finished);
    transfer.moved += length;
  }
  return Progress::done;
}

// The whole segment is checked, so one that overruns its region moves nothing at all.
Translation DataMover::resolve(Turn& turn, const KeyedMemory& memory, const Sge& sge,
                               std::uint32_t offset) {
  const std::uint64_t address = sge.address + offset;
  if (sge.key == memory.reserved_lkey) return untranslated(address);

  const KeyEntry* entry = keys_.find(turn, sge.key);
  if (entry == nullptr) return {Progress::stalled};
  KeyVerdict fault = check_access(*entry, memory.user, memory.use, sge);
  if (!fault) {
    if (entry->physical) return untranslated(address + entry->bus_offset);
    const Translation found = translations_.translate(turn, entry->pages, address - entry->start);
    if (found.progress != Progress::refused) return found;
    fault = KeyFault::page_not_present;
  }
  keys_.report(turn, *fault, memory.use, memory.user, *entry, sge.key, sge.address, sge.length);
  return {Progress::refused};
}

// A ring's region needs no rights: libmthca gives those of its work queues none.
Translation DataMover::resolve(Turn& turn, const Ring& ring, std::uint64_t offset) {
  if (ring.contiguous) return untranslated(raw(*ring.contiguous) + offset);
  if (!ring.region) return translations_.translate(turn, ring.pages, offset);
  const KeyedMemory memory{.user = {.pd = ring.region->pd}, .use = KeyUse::local_read};
  return resolve(turn, memory, {offset, ring.stride, ring.region->key}, 0);
}

void DataMover::note_read(Key key, Time now, Time finished) {
  while (!pending_reads_.empty() && pending_reads_.front().finished <= now) pending_reads_.pop();
  pending_reads_.push({chip_.formats.key_index(key), finished});
}

}  // namespace hcasim::hca
