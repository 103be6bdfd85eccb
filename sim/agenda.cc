#include "sim/agenda.h"

#include <algorithm>
#include <bit>
#include <iterator>

namespace hcasim::sim {
namespace {

// Whether `rival` beats the `time` of its sibling, `node`.
bool beats(const Agenda::Appointment& rival, std::size_t node, Time time) {
  const Time head_start{node % 2};  // the left child wins a tie
  return rival.time - head_start < time;
}

}  // namespace

void Agenda::add(Stage& stage) {
  if (leaves_used_ == leaves()) make_room();
  append({never, &stage});
}

void Agenda::remove(const Stage& stage) { replay(leaf_of(stage), {}); }

void Agenda::replay(std::size_t node, Appointment winner) {
  const bool brought_forward = winner.time < tree_[node].time;
  tree_[node] = winner;
  if (brought_forward) {
    // It lost before wherever it loses now, so nothing changes above its first defeat.
    for (; node > root && !beats(tree_[node ^ 1], node, winner.time); node /= 2) {
      tree_[node / 2] = winner;
    }
    return;
  }
  for (; node > root; node /= 2) {
    const Appointment rival = tree_[node ^ 1];
    winner.stage = beats(rival, node, winner.time) ? rival.stage : winner.stage;
    winner.time = std::min(rival.time, winner.time);
    tree_[node / 2] = winner;
  }
}

void Agenda::append(Appointment appointment) {
  appointment.stage->rank_ = static_cast<std::uint32_t>(leaves_used_++);
  book(*appointment.stage, appointment.time);
}

// Also closes the gaps that destroyed stages have left, so the tree never outgrows the living.
void Agenda::make_room() {
  std::vector<Appointment> living;
  std::ranges::copy_if(all(), std::back_inserter(living),
                       [](const Appointment& leaf) { return leaf.stage != nullptr; });
  tree_.assign(2 * std::bit_ceil(living.size() + living.size() / 4 + 1), {});
  leaves_used_ = 0;
  for (const Appointment& appointment : living) append(appointment);
}

}  // namespace hcasim::sim
