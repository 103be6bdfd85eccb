#include "models/hca/key_engine.h"

#include <algorithm>

namespace hcasim::hca {

KeyOutcome KeyEngine::bind(Turn& turn, KeyUser user, const Bind& request) {
  std::optional<Tenancy> old = load_tenancy(turn, chip_.formats.key_index(request.window));
  if (!old) return {Progress::stalled};
  const Slot& window = old->slot;
  if (const KeyVerdict fault = check_window(window.entry, user, request)) {
    keys_.report(turn, *fault, KeyUse::bind, user, window.entry, request.window, request.address,
                 request.length);
    return {Progress::refused};
  }

  if (request.length == 0) {
    const Time drained = vacate(*old);
    KeyEntry unbound = emptied(window.entry);
    unbound.key = request.window;
    change(KeyChange::unbound, window.index, unbound, user.qpn);
    return occupy(turn, sim::Step::bind, chip_.config.bind, drained);
  }

  std::optional<Slot> region = load(turn, chip_.formats.key_index(request.region));
  if (!region) return {Progress::stalled};
  if (const KeyVerdict fault = check_parent(region->entry, user, request)) {
    keys_.report(turn, *fault, KeyUse::bind_to, user, region->entry, request.region,
                 request.address, request.length);
    return {Progress::refused};
  }

  const Time drained = vacate(*old);
  if (old->parent && old->parent->index == region->index) region = old->parent;
  ++region->entry.windows;
  keys_.store(region->index, region->entry);
  change(KeyChange::bound, window.index, bound(window.entry, region->entry, user, request),
         user.qpn);
  return occupy(turn, sim::Step::bind, chip_.config.bind, drained);
}

KeyOutcome KeyEngine::fast_register(Turn& turn, KeyUser user, bool privileged,
                                    const FastRegister& request, const sim::BufferRef& page_list) {
  const std::optional<Slot> region = load(turn, chip_.formats.key_index(request.key));
  if (!region) return {Progress::stalled};
  const KeyVerdict fault =
      privileged ? check_fast_register(region->entry, user, request) : KeyFault::qp_not_privileged;
  if (fault) {
    keys_.report(turn, *fault, KeyUse::fast_register, user, region->entry, request.key,
                 request.start, request.length);
    return {Progress::refused};
  }

  const KeyEntry entry = fast_registered(region->entry, request);
  const std::uint32_t pages = pages_to_copy(request);
  translations_.store(entry.pages.first_translation, page_list, pages);
  if (request.source == PageSource::table) translations_.drop(entry.pages, entry.length);
  change(KeyChange::fast_registered, region->index, entry, user.qpn);
  const Cycles cost{raw(chip_.config.fast_register) + pages * raw(chip_.config.fast_register_page)};
  return occupy(turn, sim::Step::fast_register, cost, turn.now);
}

KeyOutcome KeyEngine::invalidate(Turn& turn, KeyUser user, Key key, std::optional<Lid> peer) {
  std::optional<Tenancy> old = load_tenancy(turn, chip_.formats.key_index(key));
  if (!old) return {Progress::stalled};
  const Slot& slot = old->slot;
  const KeyUse use = peer ? KeyUse::remote_invalidate : KeyUse::local_invalidate;
  if (const KeyVerdict fault =
          check_invalidate(slot.entry, user, use, key, chip_.traits().key_rules)) {
    keys_.report(turn, *fault, use, user, slot.entry, key);
    return {Progress::refused};
  }

  const Time drained = vacate(*old);
  change(peer ? KeyChange::invalidated_remotely : KeyChange::invalidated_locally, slot.index,
         emptied(slot.entry), user.qpn, peer.value_or(Lid{}));
  return occupy(turn, sim::Step::invalidate, chip_.config.invalidate, drained);
}

KeyCommandResult KeyEngine::install(std::uint32_t index, const KeyEntry& entry) {
  KeyCommandResult result = query(index);
  if (result.status != CommandStatus::ok) return result;
  if (result.entry.state != KeyState::invalid) return {CommandStatus::bad_state, result.at};
  if (!entry.physical) translations_.drop(entry.pages, entry.length);
  change(KeyChange::installed, index, entry);
  return result;
}

KeyCommandResult KeyEngine::remove(std::uint32_t index) {
  Turn turn{chip_.now()};
  if (!chip_.formats.locate_key(index)) return {CommandStatus::bad_index, turn.now};
  std::optional<Tenancy> old = load_tenancy(turn, index);
  if (!old) return {CommandStatus::again, turn.retry_at};
  const KeyEntry& entry = old->slot.entry;
  if (entry.state == KeyState::invalid) return {CommandStatus::bad_state, turn.now};
  if (!entry.is_window() && entry.windows != 0) return {CommandStatus::windows_bound, turn.now};

  const Time drained = vacate(*old);
  KeyEntry removed = entry;
  removed.state = KeyState::invalid;
  change(KeyChange::removed, index, removed);
  // A window that has only just left the region may still have reads in flight.
  return {CommandStatus::ok, std::max({turn.now, drained, free_at_}), entry};
}

KeyCommandResult KeyEngine::query(std::uint32_t index) {
  Turn turn{chip_.now()};
  if (!chip_.formats.locate_key(index)) return {CommandStatus::bad_index, turn.now};
  const std::optional<Slot> slot = load(turn, index);
  if (!slot) return {CommandStatus::again, turn.retry_at};
  return {CommandStatus::ok, turn.now, slot->entry};
}

std::optional<KeyEngine::Slot> KeyEngine::load(Turn& turn, std::uint32_t index) {
  const KeyEntry* entry = keys_.find(turn, index);
  if (entry == nullptr) return std::nullopt;
  return Slot{index, *entry};
}

std::optional<KeyEngine::Tenancy> KeyEngine::load_tenancy(Turn& turn, std::uint32_t index) {
  const std::optional<Slot> slot = load(turn, index);
  if (!slot) return std::nullopt;
  if (!slot->entry.is_bound_window()) return Tenancy{*slot, std::nullopt};
  const std::optional<Slot> parent = load(turn, chip_.formats.key_index(slot->entry.parent));
  if (!parent) return std::nullopt;
  return Tenancy{*slot, parent};
}

Time KeyEngine::vacate(Tenancy& old) {
  const KeyEntry& entry = old.slot.entry;
  if (old.parent && old.parent->entry.windows != 0) {
    --old.parent->entry.windows;
    keys_.store(old.parent->index, old.parent->entry);
  }
  // A window's translations are its region's, and stay good.
  if (!entry.is_window() && !entry.physical) translations_.drop(entry.pages, entry.length);
  return mover_.reads_drained_at(old.slot.index);
}

void KeyEngine::change(KeyChange what, std::uint32_t index, const KeyEntry& entry, Qpn qpn,
                       Lid peer) {
  keys_.store(index, entry);
  chip_.probes.key_changed.emit({chip_.now(), chip_.cycle(), what, index, entry, qpn, peer});
}

KeyOutcome KeyEngine::occupy(const Turn& turn, sim::Step step, Cycles cost, Time drained) {
  const Time begin = std::max(turn.now, free_at_);
  free_at_ = std::max(chip_.after(begin, cost), chip_.clock.align(drained));
  chip_.trace(turn, step, begin, free_at_);
  return {Progress::done, free_at_};
}

}  // namespace hcasim::hca
