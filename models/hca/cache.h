#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "models/hca/chip.h"
#include "sim/modulus.h"

namespace hcasim::hca {

// An on-chip copy of part of a table: eight ways, least recently used out first.
// A miss is a read of the table, and what the card then knows is what that read returned.
template <typename Value>
class Cache {
 public:
  static constexpr std::uint32_t ways = 8;

  Cache(Chip& chip, CacheKind kind, std::uint32_t lines)
      : chip_{chip}, kind_{kind}, sets_{std::max(1U, lines / ways)}, lines_(sets_.value() * ways) {}

  // Null, with the turn stalled, until the line has arrived. A line that `locate` cannot place
  // reads as a default Value. The pointer is good until the cache is next used.
  template <typename Locate, typename Decode>
  const Value* load(Turn& turn, std::uint64_t tag, Locate locate, Decode decode) {
    Line* line = find(tag);
    if (line == nullptr) {
      const std::optional<Extent> home = locate();
      if (!home) return &absent_;
      line = start_fill(turn, tag, *home);
      if (line == nullptr) return nullptr;
    }
    line->last_used = ++uses_;
    if (line->ready > turn.now) {
      trace_wait(turn, line->ready);
      turn.retry_at = line->ready;
      return nullptr;
    }
    if (line->fill) {
      line->value = decode(line->fill->bytes());
      line->fill.reset();
    }
    return &line->value;
  }

  // Keeps a value that the card itself has made, if there is room.
  void put(std::uint64_t tag, const Value& value) {
    Line* line = find(tag);
    if (line == nullptr) line = victim(tag, chip_.now());
    if (line != nullptr) *line = {.tag = tag, .last_used = ++uses_, .value = value};
  }

  // Changes a line in place. One that has been asked for and not yet used is dropped instead.
  template <typename Change>
  void amend(std::uint64_t tag, Change change) {
    Line* line = find(tag);
    if (line == nullptr) return;
    if (line->fill) {
      *line = {};
    } else {
      change(line->value);
    }
  }

  void drop(std::uint64_t first_tag, std::uint64_t count = 1) {
    if (count < sets_.value()) {
      for (std::uint64_t tag = first_tag; tag != first_tag + count; ++tag) {
        if (Line* line = find(tag)) *line = {};
      }
      return;
    }
    for (Line& line : lines_) {
      if (line.tag - first_tag < count) line = {};
    }
  }

  template <typename Predicate>
  void drop_if(Predicate has_tag) {
    for (Line& line : lines_) {
      if (line.tag != vacant && has_tag(line.tag)) line = {};
    }
  }

  void clear() { std::ranges::fill(lines_, Line{}); }

 private:
  static constexpr std::uint64_t vacant = UINT64_MAX;

  struct Line {
    std::uint64_t tag = vacant;
    std::uint64_t last_used = 0;
    Time ready{};
    sim::BufferRef fill;  // the bytes read, until they are first used
    Value value{};
  };

  std::span<Line> set_of(std::uint64_t tag) { return {&lines_[tag % sets_ * ways], ways}; }

  Line* find(std::uint64_t tag) {
    for (Line& line : set_of(tag)) {
      if (line.tag == tag) return &line;
    }
    return nullptr;
  }

  // A line that is still on its way is never given up.
  Line* victim(std::uint64_t tag, Time now) {
    Line* oldest = nullptr;
    for (Line& line : set_of(tag)) {
      if (line.ready > now) continue;
      if (oldest == nullptr || line.last_used < oldest->last_used) oldest = &line;
    }
    return oldest;
  }

  Line* start_fill(Turn& turn, std::uint64_t tag, Extent home) {
    Line* line = victim(tag, turn.now);
    if (line == nullptr) {
      turn.retry_at = std::ranges::min_element(set_of(tag), {}, &Line::ready)->ready;
      return nullptr;
    }
    chip_.probes.cache_missed.emit({kind_});
    line->tag = tag;
    line->fill = chip_.simulation.buffers.take();
    line->ready = chip_.read_table(home, line->fill) + fill_time();
    return line;
  }

  // A QP's context is of use as soon as it has been read.
  Time fill_time() const {
    return kind_ == CacheKind::qp_context ? Time{0} : chip_.clock.duration(chip_.config.cache_fill);
  }

  void trace_wait(const Turn& turn, Time ready) const {
    const bool on_card = chip_.traits().table_memory != nullptr;
    const Time crossed = on_card ? turn.now : std::max(turn.now, ready - fill_time());
    chip_.trace(turn, sim::Step::table_read, turn.now, crossed);
    chip_.trace(turn, sim::Step::cache_fill, crossed, ready);
  }

  Chip& chip_;
  CacheKind kind_;
  Modulus sets_;
  std::vector<Line> lines_;
  std::uint64_t uses_ = 0;
  Value absent_{};
};

}  // namespace hcasim::hca
