#include "scenarios/engine/iser/critical_path.h"

#include <algorithm>

namespace hcasim::scenarios::iser {
namespace {

bool is_clocked(const Stretch* stretch) {
  return stretch != nullptr &&
         (stretch->part == Part::card || stretch->part == Part::registration ||
          stretch->part == Part::invalidation || stretch->part == Part::ordering_stall);
}

// Of two that end together, the longer comes last and so is taken. As a lambda it is inlined.
constexpr auto ends_earlier = [](const Stretch& a, const Stretch& b) {
  if (a.end != b.end) return a.end < b.end;
  return a.begin != b.begin ? a.begin > b.begin : a.part < b.part;
};

}  // namespace

sim::Names<Part> names(Part) {
  static constexpr auto table = std::to_array<sim::Name<Part>>({
      {Part::host_cpu, "host_cpu"},
      {Part::pcie, "pcie"},
      {Part::registration, "registration"},
      {Part::invalidation, "invalidation"},
      {Part::ordering_stall, "ordering_stall"},
      {Part::queueing, "queueing"},
      {Part::card, "card"},
      {Part::wire, "wire"},
      {Part::target, "target"},
  });
  return table;
}

void StallHistory::add(Time begin, Time end) {
  if (!stalls_.empty()) begin = std::max(begin, stalls_.back().end);
  if (begin >= end) return;
  stalls_.push_back({.begin = begin, .end = end, .earlier_total = total_});
  total_ += end - begin;
}

void StallHistory::forget_before(Time time) {
  stalls_.erase(stalls_.begin(), first_ending_after(time));
}

Time StallHistory::stalled_between(Time begin, Time end) const {
  return total_until(end) - total_until(begin);
}

StallHistory::Stalls::const_iterator StallHistory::first_ending_after(Time time) const {
  return std::ranges::upper_bound(stalls_, time, {}, &Stall::end);
}

Time StallHistory::total_until(Time time) const {
  const auto stall = first_ending_after(time);
  if (stall == stalls_.end()) return total_;
  return stall->earlier_total + std::max(time - stall->begin, Time{0});
}

Parts CriticalPath::divide(std::span<Stretch> stretches, Time submitted, Time completed,
                           Path* path) {
  std::ranges::sort(stretches, ends_earlier);
  ended_ = stretches;
  under_way_.clear();
  parts_ = {};
  path_ = path;
  if (path != nullptr) path->clear();

  const Stretch* later = nullptr;
  for (Time point = completed; point > submitted;) {
    const Stretch* stretch = predecessor(point, later);
    const Time end = stretch != nullptr ? std::clamp(stretch->end, submitted, point) : submitted;
    charge_gap(end, point, stretch, later);
    if (stretch == nullptr) break;
    point = std::clamp(stretch->begin, submitted, end);
    charge(*stretch, point, end);
    later = stretch;
  }
  if (path != nullptr) std::ranges::reverse(*path);
  return parts_;
}

const Stretch* CriticalPath::predecessor(Time point, const Stretch* later) {
  for (; !ended_.empty(); ended_ = ended_.first(ended_.size() - 1)) {
    const Stretch& last = ended_.back();
    if (last.begin >= point) continue;
    if (last.end <= point) break;
    under_way_.push_back(&last);
  }
  const Stretch* latest = ended_.empty() ? nullptr : &ended_.back();
  const bool has_just_ended = latest != nullptr && point - latest->end < clock_period_;
  if (has_just_ended) return latest;

  std::erase_if(under_way_, [&](const Stretch* stretch) { return stretch->begin >= point; });
  if (under_way_.empty()) return latest;

  // A packet that starts late for no cause of its own was behind another, on the same resource.
  const auto alike = std::ranges::find_if(under_way_, [&](const Stretch* stretch) {
    return later != nullptr && stretch->part == later->part;
  });
  return alike != under_way_.end() ? *alike : under_way_.back();
}

void CriticalPath::charge_gap(Time begin, Time end, const Stretch* earlier, const Stretch* later) {
  const Time gap = end - begin;
  if (gap == Time{0}) return;
  if (gap < clock_period_ && (is_clocked(earlier) || is_clocked(later))) {
    charge({.part = Part::card}, begin, end);  // the wait for a clock edge
    return;
  }
  const bool was_queued = later != nullptr && later->queue != nullptr;
  const Time stalled = was_queued ? later->queue->stalled_between(begin, end) : Time{0};
  // The two may have alternated. A path shows only their totals.
  charge({.part = Part::queueing}, begin + stalled, end);
  charge({.part = Part::ordering_stall}, begin, begin + stalled);
}

void CriticalPath::charge(const Stretch& stretch, Time begin, Time end) {
  parts_[stretch.part] += end - begin;
  if (path_ == nullptr || begin == end) return;
  path_->push_back({begin, end, stretch.part, stretch.deed, stretch.lid});
}

}  // namespace hcasim::scenarios::iser
