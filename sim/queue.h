#pragma once

#include <algorithm>
#include <boost/circular_buffer.hpp>
#include <cstddef>
#include <utility>

namespace hcasim::sim {

// A ring that grows to the most it has held, so a steady state allocates nothing and an unused
// one costs nothing. Whoever pushes is responsible for the bound.
template <typename T>
class Queue {
 public:
  bool empty() const { return ring_.empty(); }
  std::size_t size() const { return ring_.size(); }
  T& front() { return ring_.front(); }
  const T& front() const { return ring_.front(); }
  T& back() { return ring_.back(); }
  T& operator[](std::size_t index) { return ring_[index]; }
  const T& operator[](std::size_t index) const { return ring_[index]; }
  auto begin() const { return ring_.begin(); }
  auto end() const { return ring_.end(); }

  void push(T item) {
    make_room();
    ring_.push_back(std::move(item));
  }
  void insert(std::size_t index, T item) {
    make_room();
    ring_.insert(ring_.begin() + index, std::move(item));
  }
  void pop() { ring_.pop_front(); }
  void erase(std::size_t index) { ring_.erase(ring_.begin() + index); }
  void clear() { ring_.clear(); }

 private:
  void make_room() {
    if (ring_.full()) ring_.set_capacity(std::max<std::size_t>(2, 2 * ring_.capacity()));
  }

  boost::circular_buffer<T> ring_;
};

}  // namespace hcasim::sim
