#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "sim/stage.h"
#include "sim/time.h"

namespace hcasim::sim {

// When each stage acts next, and which is first: the earliest, or of those the oldest.
//
// It is a tournament tree. The leaves are the stages, in order of construction, and each node holds
// the winner of its two children. So a booking replays the matches on one path, which is known
// beforehand and touches no other stage. That keeps it cheap among tens of thousands.
class Agenda {
 public:
  struct Appointment {
    Time time = never;
    Stage* stage = nullptr;  // null in a vacant leaf
  };

  // A stage starts with no appointment. Adding one may change the others' ranks, but not their
  // order.
  void add(Stage& stage);
  void remove(const Stage& stage);

  // `never` cancels.
  void book(Stage& stage, Time time) { replay(leaf_of(stage), {time, &stage}); }
  Time time_of(const Stage& stage) const { return tree_[leaf_of(stage)].time; }

  const Appointment& first() const { return tree_[root]; }
  std::span<const Appointment> all() const { return {&tree_[leaves()], leaves_used_}; }

 private:
  static constexpr std::size_t root = 1;

  std::size_t leaves() const { return tree_.size() / 2; }
  std::size_t leaf_of(const Stage& stage) const { return leaves() + stage.rank_; }
  void replay(std::size_t node, Appointment winner);
  void append(Appointment appointment);
  void make_room();

  // The children of node n are 2n and 2n + 1.
  std::vector<Appointment> tree_ = std::vector<Appointment>(2);
  std::size_t leaves_used_ = 0;
};

}  // namespace hcasim::sim
