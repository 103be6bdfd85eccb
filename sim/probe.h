#pragma once

#include <functional>
#include <utility>
#include <vector>

namespace hcasim::sim {

// Where a model states a fact. Observers attach to it, and cannot answer back.
template <typename Event>
class Probe {
 public:
  void attach(std::function<void(const Event&)> sink) { sinks_.push_back(std::move(sink)); }
  void emit(const Event& event) const {
    for (const auto& sink : sinks_) sink(event);
  }

 private:
  std::vector<std::function<void(const Event&)>> sinks_;
};

}  // namespace hcasim::sim
