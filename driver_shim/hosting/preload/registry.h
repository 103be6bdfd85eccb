#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

#include "driver_shim/hosting/preload/system.h"

namespace hcasim::hosting::preload {

// A map that takes no lock, so it can be read in a signal handler and after a fork. Its keys are
// addresses and inodes. Nothing is removed: an entry is overwritten when its key is used again.
template <typename Value>
class Registry {
 public:
  bool empty() const { return !used_.load(std::memory_order_relaxed); }

  Value* find(std::uint64_t key) {
    for (Node* node = bucket(key).load(); node != nullptr; node = node->next) {
      if (node->key == key) return &node->value;
    }
    return nullptr;
  }

  void set(std::uint64_t key, const Value& value) {
    if (Value* known = find(key)) {
      *known = value;
      return;
    }
    void* memory = std::malloc(sizeof(Node));
    if (memory == nullptr) give_up("out of memory");
    Node* node = new (memory) Node{key, value, bucket(key).load()};
    while (!bucket(key).compare_exchange_weak(node->next, node)) {
    }
    used_ = true;
  }

 private:
  struct Node {
    std::uint64_t key;
    Value value;
    Node* next;
  };

  std::atomic<Node*>& bucket(std::uint64_t key) { return buckets_[key % buckets_.size()]; }

  std::array<std::atomic<Node*>, 509> buckets_{};  // A prime, since addresses are aligned.
  std::atomic<bool> used_ = false;
};

}  // namespace hcasim::hosting::preload
