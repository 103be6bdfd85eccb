#include "models/hca/translation_table.h"

#include <algorithm>

#include "models/hca/key_rules.h"

namespace hcasim::hca {

TranslationTable::TranslationTable(Chip& chip)
    : chip_{chip}, cache_{chip, CacheKind::mtt, chip.config.mtt_cache_entries / line_entries} {}

Translation TranslationTable::translate(Turn& turn, const PageList& pages, std::uint64_t offset) {
  if (!has_usable_page_size(pages)) return {Progress::refused};
  const std::uint64_t from_first_page = pages.first_byte_offset + offset;
  const std::uint64_t page = from_first_page >> pages.page_shift;

  std::uint64_t index = pages.first_translation + page;
  if (pages.two_level) {
    const std::uint64_t in_leaves = pages.pages_skipped + page;
    const Translation leaf =
        look_up(turn, pages.first_translation + in_leaves / PageList::leaf_entries);
    if (leaf.progress != Progress::done) return leaf;
    index = raw(leaf.address) + in_leaves % PageList::leaf_entries;
  }
  const Translation found = look_up(turn, index);
  if (found.progress != Progress::done) return found;

  const std::uint32_t page_size = 1U << pages.page_shift;
  const auto within = static_cast<std::uint32_t>(from_first_page & (page_size - 1));
  return {Progress::done, found.address + within, page_size - within};
}

Translation TranslationTable::look_up(Turn& turn, std::uint64_t index) {
  const Line* line = load(turn, index / line_entries);
  if (line != nullptr && line->dropped[index % line_entries]) {
    cache_.drop(index / line_entries);
    line = load(turn, index / line_entries);
  }
  if (line == nullptr) return {Progress::stalled};
  const std::optional<host::BusAddress> entry = line->pages[index % line_entries];
  return entry ? Translation{Progress::done, *entry} : Translation{Progress::refused};
}

void TranslationTable::store(std::uint64_t first, const sim::BufferRef& entries,
                             std::uint32_t count) {
  constexpr std::uint32_t entry_bytes = Formats::translation_bytes;
  drop_entries(first, count);
  for (std::uint32_t done = 0; done < count;) {
    const std::uint64_t index = first + done;
    const std::uint32_t left_in_line =
        line_entries - static_cast<std::uint32_t>(index % line_entries);
    const std::uint32_t burst = std::min(count - done, left_in_line);
    if (const auto home = chip_.formats.locate_translation(index)) {
      chip_.write_table({*home, burst * entry_bytes}, entries, done * entry_bytes);
    }
    done += burst;
  }
}

void TranslationTable::drop(const PageList& pages, std::uint64_t length) {
  // Only the root says where the leaves are, and it may not be on chip.
  if (pages.two_level) return clear();
  drop_entries(pages.first_translation, pages_spanned(pages, length));
}

void TranslationTable::drop(const Ring& ring) {
  if (ring.region || ring.contiguous) return;
  drop(ring.pages, ring.offset + std::uint64_t{ring.entries} * ring.stride);
}

void TranslationTable::drop_entries(std::uint64_t first, std::uint64_t count) {
  const std::uint64_t end = first + count;
  const std::uint64_t whole_from = std::min(end, divide_up(first, line_entries) * line_entries);
  const std::uint64_t whole_to = std::max(whole_from, end - end % line_entries);
  drop_within_line(first, whole_from);
  cache_.drop(whole_from / line_entries, (whole_to - whole_from) / line_entries);
  drop_within_line(whole_to, end);
}

void TranslationTable::drop_within_line(std::uint64_t first, std::uint64_t end) {
  if (first == end) return;
  cache_.amend(first / line_entries, [&](Line& line) {
    for (std::uint64_t index = first; index < end; ++index) line.dropped.set(index % line_entries);
  });
}

const TranslationTable::Line* TranslationTable::load(Turn& turn, std::uint64_t line) {
  const auto locate = [&]() -> std::optional<Extent> {
    const auto home = chip_.formats.locate_translation(line * line_entries);
    if (!home) return std::nullopt;
    return Extent{*home, line_entries * Formats::translation_bytes};
  };
  const auto decode = [&](ConstBytes bytes) {
    Line entries;
    for (auto& entry : entries.pages) {
      entry = chip_.formats.decode_translation(bytes.first(Formats::translation_bytes));
      bytes = bytes.subspan(Formats::translation_bytes);
    }
    return entries;
  };
  return cache_.load(turn, line, locate, decode);
}

}  // namespace hcasim::hca
