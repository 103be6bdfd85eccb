#include "scenarios/engine/traces/arrows.h"

#include <utility>

namespace hcasim::scenarios::traces {

Arrows::Neighbours Arrows::add(const sim::Span& span, const Slice& slice) {
  const Stop stop{.slice = slice, .step = span.step, .leg = span.leg};
  std::vector<Stop>& stops = stops_of(span.work);

  // The last to have ended or, failing that, one that is still under way.
  const auto rank = [&](const Slice& earlier) {
    return std::pair{earlier.end <= slice.begin, earlier.end};
  };
  std::optional<Slice> best;
  for (const Stop& earlier : stops) {
    if (!may_lead_to(earlier, stop)) continue;
    if (!best || rank(earlier.slice) >= rank(*best)) best = earlier.slice;
  }

  // A doorbell is put down to a request only once its WQE is in, and so after any cache miss.
  const bool comes_late =
      span.step == sim::Step::doorbell_decode && !stops.empty() && may_lead_to(stop, stops.front());
  const Neighbours neighbours{
      .before = best, .after = comes_late ? std::optional{stops.front().slice} : std::nullopt};

  if (stops.size() == stops_for_each_request) stops.erase(stops.begin());
  stops.push_back(stop);
  ++young_stops_;
  return neighbours;
}

// A request is at work in several places at once, and passes between nodes only as a packet.
bool Arrows::may_lead_to(const Stop& earlier, const Stop& later) {
  using sim::Step;
  if (earlier.slice.begin >= later.slice.begin || earlier.leg > later.leg) return false;
  const bool same_node = earlier.slice.process == later.slice.process;
  const bool was_transmitted = same_node && earlier.step == Step::transmit;
  if (later.step == Step::receive) return earlier.step == Step::hop_to_card || was_transmitted;
  if (activity_of(later.step) == sim::Activity::wire) {
    return was_transmitted || (same_node && earlier.step == Step::hop_to_switch);
  }
  return same_node && activity_of(earlier.step) != sim::Activity::wire;
}

std::vector<Arrows::Stop>& Arrows::stops_of(sim::WorkId work) {
  if (young_stops_ >= stops_in_a_generation) {
    old_ = std::exchange(young_, {});
    young_stops_ = 0;
  }
  if (auto remembered = old_.extract(work)) {
    young_stops_ += remembered.mapped().size();
    young_.insert(std::move(remembered));
  }
  return young_[work];
}

}  // namespace hcasim::scenarios::traces
