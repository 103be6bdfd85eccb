#include "scenarios/engine/iser/ladder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>

#include "scenarios/engine/traces/vocabulary.h"
#include "sim/invariant.h"

namespace hcasim::scenarios::iser {
namespace {

constexpr int band_bits = 8;  // so a band is at most 1 part in 128 wide
constexpr std::uint32_t initiator_side = 0;
constexpr std::uint32_t target_side = 1;
constexpr std::string_view edge_label = "wait for clock edge";

std::string_view label_of(Chore chore) {
  switch (chore) {
    case Chore::prepare_command: return "prepare command";
    case Chore::post_command: return "post command";
    case Chore::map_fmr: return "map FMR";
    case Chore::unmap_fmrs: return "unmap FMRs";
    case Chore::take_interrupt: return "take interrupt";
    case Chore::handle_completion: return "handle completion";
    case Chore::post_read: return "post RDMA read";
    case Chore::access_store: return "access store";
    case Chore::post_response: return "post response";
  }
  broken_invariant("every chore has a name");
}

std::string_view lane_of(sim::Step step) {
  const sim::Activity activity = activity_of(step);
  if (activity == sim::Activity::pcie || step == sim::Step::page_list_read) return "pcie";
  return activity == sim::Activity::wire ? "wire" : "card";
}

// All but its times.
LadderSpan describe_work(const Stretch& stretch, std::uint16_t target_lid) {
  LadderSpan span{.part = std::string{sim::name_of(stretch.part)}};
  if (const auto* step = std::get_if<sim::Step>(&stretch.deed)) {
    span.side = stretch.lid == target_lid ? target_side : initiator_side;
    span.lane = lane_of(*step);
    span.label = traces::describe(*step).label;
  } else {
    span.side = stretch.part == Part::target ? target_side : initiator_side;
    span.lane = "cpu";
    span.label = label_of(std::get<Chore>(stretch.deed));
  }
  return span;
}

// An I/O waits for a CPU or a switch, or else in the card that will take its next step.
LadderSpan describe_wait(Part part, const LadderSpan* before, const LadderSpan* after) {
  LadderSpan span{.lane = "card", .part = std::string{sim::name_of(part)}};
  if (part == Part::card) {
    // Next to the wire, the card is the other neighbour's.
    const bool is_before = before != nullptr && (after == nullptr || after->lane == "wire");
    span.side = is_before ? before->side : after->side;
    span.label = edge_label;
    return span;
  }
  span.side = after != nullptr ? after->side : initiator_side;
  if (part == Part::ordering_stall) {
    span.label = "wait behind ordering stall";
  } else if (after == nullptr || after->lane == "cpu") {
    span.lane = "cpu";
    span.label = "wait for CPU";
  } else if (after->lane == "wire" && before != nullptr && before->lane == "wire") {
    span.lane = "wire";
    span.label = "wait in switch";
  } else {
    span.label = after->lane == "wire" ? "wait for port" : "wait for " + after->label;
  }
  return span;
}

bool is_wait(const Stretch& stretch) { return std::holds_alternative<Wait>(stretch.deed); }

// A wait for a clock edge is too short to draw, so it joins a stage beside it if there is one.
void append(std::vector<LadderSpan>& spans, LadderSpan span) {
  if (!spans.empty()) {
    LadderSpan& last = spans.back();
    const bool alike = last.side == span.side && last.lane == span.lane && last.part == span.part;
    if (alike &&
        (last.label == span.label || last.label == edge_label || span.label == edge_label)) {
      last.end_us = span.end_us;
      if (last.label == edge_label) last.label = span.label;
      return;
    }
  }
  spans.push_back(std::move(span));
}

}  // namespace

// A band's 1st, 2nd, 4th, 8th... I/O, so that it is not left with one from the cold start.
Path* PathSamples::place_for(Time latency) {
  const auto picoseconds = static_cast<std::uint64_t>(latency.count());
  const int dropped = std::max(0, static_cast<int>(std::bit_width(picoseconds)) - band_bits);
  Band& band = bands_[picoseconds >> dropped << dropped];
  if (!std::has_single_bit(++band.ios)) return nullptr;
  band.latency = latency;
  return &band.path;
}

const Path& PathSamples::nearest(double latency_us) const {
  const auto distance = [&](const auto& band) {
    return std::abs(to_microseconds(band.second.latency) - latency_us);
  };
  return std::ranges::min_element(bands_, {}, distance)->second.path;
}

Ladder draw_ladder(const Path& path, std::uint16_t target_lid) {
  std::vector<LadderSpan> work(path.size());
  for (std::size_t at = 0; at < path.size(); ++at) {
    if (!is_wait(path[at])) work[at] = describe_work(path[at], target_lid);
  }

  Ladder ladder{.sides = {"initiator", "target"}};
  const LadderSpan* before = nullptr;
  for (std::size_t at = 0; at < path.size(); ++at) {
    std::size_t next = at;
    while (next < path.size() && is_wait(path[next])) ++next;
    const LadderSpan* after = next < path.size() ? &work[next] : nullptr;
    LadderSpan span = next == at ? work[at] : describe_wait(path[at].part, before, after);
    span.begin_us = to_microseconds(path[at].begin - path.front().begin);
    span.end_us = to_microseconds(path[at].end - path.front().begin);
    append(ladder.spans, std::move(span));
    if (next == at) before = &work[at];
  }
  return ladder;
}

}  // namespace hcasim::scenarios::iser
