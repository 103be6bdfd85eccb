#include "models/mlx4/key_codec.h"

#include <algorithm>

#include "models/mlx4/capabilities.h"
#include "models/mlx4/layouts/codes.h"

namespace hcasim::mlx4 {
namespace {

using hca::KeyKind;
using hca::KeyState;
using Mpt = MptEntry;

KeyKind kind_of(const Mpt& mpt) {
  if (mpt.get<Mpt::region>()) return KeyKind::region;
  return mpt.get<Mpt::bound_to_qp>() ? KeyKind::window_type_2 : KeyKind::window_type_1;
}

KeyState state_of(const Mpt& mpt) {
  // Zeroes would otherwise read as a type 1 window. Index 0 is reserved, so none has it.
  if (mpt.get<Mpt::index>() == 0) return KeyState::invalid;
  if (mpt.get<Mpt::log_page_bytes>() > log_max_page_bytes) return KeyState::invalid;
  switch (mpt.get<Mpt::status>()) {
    case MptStatus::hardware: return KeyState::valid;
    case MptStatus::free: return KeyState::free;
    default: return KeyState::invalid;
  }
}

MptStatus status_of(KeyState state) {
  if (state == KeyState::invalid) return MptStatus::software;
  return state == KeyState::free ? MptStatus::free : MptStatus::hardware;
}

void decode_translation(const Mpt& mpt, hca::KeyEntry& entry) {
  entry.physical = mpt.get<Mpt::physical>();
  if (entry.physical) {
    entry.bus_offset = mpt.get<Mpt::mtt_offset>();
    return;
  }
  const auto shift = std::min<std::uint32_t>(mpt.get<Mpt::log_page_bytes>(), log_max_page_bytes);
  entry.pages = {
      .first_translation = mpt.get<Mpt::mtt_offset>() / MttEntry::size,
      .first_byte_offset = offset_in_page(entry.start, mpt.get<Mpt::first_byte_offset>(), shift),
      .page_shift = static_cast<std::uint8_t>(shift)};
  const bool reaches_memory = entry.state == KeyState::valid && entry.length != 0;
  if (reaches_memory && shift < log_min_page_bytes) entry.state = KeyState::invalid;
}

void encode_translation(const hca::KeyEntry& entry, Mpt& mpt) {
  mpt.set<Mpt::physical>(entry.physical);
  if (entry.physical) {
    mpt.set<Mpt::mtt_offset>(entry.bus_offset);
    return;
  }
  const hca::PageList& pages = entry.pages;
  mpt.set<Mpt::mtt_offset>(pages.first_translation * MttEntry::size);
  mpt.set<Mpt::log_page_bytes>(pages.page_shift);
  mpt.set<Mpt::first_byte_offset>(
      offset_in_page(-entry.start, pages.first_byte_offset, pages.page_shift));
}

}  // namespace

hca::KeyEntry decode_mpt(const MptEntry& mpt) {
  hca::KeyEntry entry{.state = state_of(mpt),
                      .kind = kind_of(mpt),
                      .key = key_of(mpt.get<Mpt::index>()),
                      .pd = mpt.get<Mpt::pd>(),
                      .access = access_of(mpt),
                      .start = mpt.get<Mpt::start>(),
                      .length = mpt.get<Mpt::length>(),
                      .fast_register = mpt.get<Mpt::fast_register>(),
                      .max_pages = mpt.get<Mpt::mtt_entries>(),
                      .windows = mpt.get<Mpt::window_count>(),
                      .parent = mpt.get<Mpt::parent>(),
                      .qpn = mpt.get<Mpt::qpn>()};
  decode_translation(mpt, entry);
  return entry;
}

MptEntry encode_mpt(const hca::KeyEntry& entry) {
  Mpt mpt;
  mpt.set<Mpt::status>(status_of(entry.state));
  mpt.set<Mpt::mio>(!entry.is_window());
  mpt.set<Mpt::region>(!entry.is_window());
  set_access(mpt, entry.access);
  mpt.set<Mpt::local_read>(!entry.is_window());
  mpt.set<Mpt::qpn>(entry.qpn);
  mpt.set<Mpt::bound_to_qp>(entry.kind == KeyKind::window_type_2);
  mpt.set<Mpt::index>(index_of(entry.key));
  mpt.set<Mpt::remote_access_enabled>(entry.fast_register);
  mpt.set<Mpt::fast_register>(entry.fast_register);
  if (entry.kind != KeyKind::window_type_1) mpt.set<Mpt::invalidation>(Mpt::local_and_remote);
  mpt.set<Mpt::pd>(entry.pd);
  mpt.set<Mpt::start>(entry.start);
  mpt.set<Mpt::length>(entry.length);
  mpt.set<Mpt::parent>(entry.parent);
  mpt.set<Mpt::window_count>(entry.windows);
  mpt.set<Mpt::mtt_entries>(entry.max_pages);
  encode_translation(entry, mpt);
  return mpt;
}

}  // namespace hcasim::mlx4
