#pragma once

#include <memory>
#include <utility>

namespace hcasim::sim {

// A Simulation that is constructed while one of these exists is detached from SystemC: it makes no
// kernel and joins none, and its run_until() and settle() are plain loops with the same results.
// So it can live inside somebody else's kernel, where a process of theirs advances it.
class Detachment {
 public:
  Detachment();
  Detachment(const Detachment&) = delete;
  Detachment& operator=(const Detachment&) = delete;
  ~Detachment();

  static bool in_force();
};

// For a Simulation, or anything that holds one.
template <typename T, typename... Arguments>
std::unique_ptr<T> make_detached(Arguments&&... arguments) {
  const Detachment detachment;
  return std::make_unique<T>(std::forward<Arguments>(arguments)...);
}

}  // namespace hcasim::sim
