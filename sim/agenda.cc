#include "sim/agenda.h"

#include <algorithm>
#include <bit>
#include <iterator>

namespace hcasim::sim {

void Agenda::add(Stage& stage) {
  if (leaves_used_ == leaves()) make_room();
  append({never, &stage});
}

void Agenda::remove(const Stage& stage) { replay(leaf_of(stage), {}); }

void Agenda::replay(std::size_t node, Appointment winner) {
  tree_[node] = winner;
  for (; node > root; node /= 2) {
    const Appointment rival = tree_[node ^ 1];
    const Time head_start{node % 2};  // the left child wins a tie
    const bool rival_wins = rival.time - head_start < winner.time;
    winner.stage = rival_wins ? rival.stage : winner.stage;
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
