#include "models/mthca/key_codec.h"

#include "models/mellanox/codes.h"

namespace hcasim::mthca {

hca::KeyEntry decode_mpt(Chip chip, const MptEntry& mpt) {
  constexpr unsigned log_largest_page = 31;
  const unsigned shift = MptEntry::log_smallest_page + mpt.get<MptEntry::log_pages>();
  if (!mpt.get<MptEntry::region>() || shift > log_largest_page) return {};

  const bool is_valid = mpt.get<MptEntry::owner>() == MptOwner::hardware;
  const std::uint64_t start = mpt.get<MptEntry::start>();
  return {.state = is_valid ? hca::KeyState::valid : hca::KeyState::invalid,
          .key = visible_key(chip, mpt.get<MptEntry::key>()),
          .pd = mpt.get<MptEntry::pd>(),
          .access = mellanox::access_of(mpt),
          .start = start,
          .length = mpt.get<MptEntry::length>(),
          .pages = {.first_translation = mpt.get<MptEntry::mtt_offset>() / MttEntry::size,
                    .first_byte_offset = static_cast<std::uint32_t>(start % (1ULL << shift)),
                    .page_shift = static_cast<std::uint8_t>(shift)},
          .physical = mpt.get<MptEntry::physical>()};
}

MptEntry encode_mpt(Chip chip, const hca::KeyEntry& entry) {
  MptEntry mpt;
  const bool is_valid = entry.state == hca::KeyState::valid;
  mpt.set<MptEntry::owner>(is_valid ? MptOwner::hardware : MptOwner::software);
  mpt.set<MptEntry::mio>(true);
  mellanox::set_access(mpt, entry.access);
  mpt.set<MptEntry::physical>(entry.physical);
  mpt.set<MptEntry::region>(true);
  mpt.set<MptEntry::log_pages>(entry.pages.page_shift - MptEntry::log_smallest_page);
  mpt.set<MptEntry::key>(internal_key(chip, entry.key));
  mpt.set<MptEntry::pd>(entry.pd);
  mpt.set<MptEntry::start>(entry.start);
  mpt.set<MptEntry::length>(entry.length);
  mpt.set<MptEntry::mtt_offset>(entry.pages.first_translation * MttEntry::size);
  return mpt;
}

}  // namespace hcasim::mthca
