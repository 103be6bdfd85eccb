#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/invariant.h"

namespace hcasim::sim {

// A hash table by an integer or an enum, for look-ups that every packet makes. It multiplies where
// std::unordered_map divides, which is most of the cost of a look-up. Values never move.
template <typename Key, typename Value>
class NumberMap {
 public:
  // Null if there is none.
  const Value* find(Key key) const { return find_in(buckets_[place_of(key)], key); }
  Value* find(Key key) { return find_in(buckets_[place_of(key)], key); }

  Value& at(Key key) {
    Value* const value = find(key);
    invariant(value != nullptr, "a number is in its map");
    return *value;
  }
  Value& operator[](Key key) { return try_emplace(key); }

  // Makes the value, unless the key has one.
  template <typename... Arguments>
  Value& try_emplace(Key key, Arguments&&... arguments) {
    if (Value* const value = find(key)) return *value;
    if (size_ == buckets_.size()) grow();
    Bucket& bucket = buckets_[place_of(key)];
    bucket.emplace_front(std::piecewise_construct, std::forward_as_tuple(key),
                         std::forward_as_tuple(std::forward<Arguments>(arguments)...));
    ++size_;
    return bucket.front().second;
  }

  void erase(Key key) {
    size_ -=
        buckets_[place_of(key)].remove_if([key](const Entry& entry) { return entry.first == key; });
  }

  // Calls `visit(key, value)` in no particular order. It must not add or erase.
  void for_each(const auto& visit) {
    for (Bucket& bucket : buckets_) {
      for (Entry& entry : bucket) visit(entry.first, entry.second);
    }
  }

 private:
  using Entry = std::pair<const Key, Value>;
  using Bucket = std::forward_list<Entry>;

  // 2^64 over the golden ratio. The product's top bits spread keys that step evenly.
  static constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;
  static constexpr std::uint64_t first_buckets = 4;

  static auto* find_in(auto& bucket, Key key) {
    const auto entry = std::ranges::find(bucket, key, &Entry::first);
    return entry == bucket.end() ? nullptr : &entry->second;
  }

  std::size_t place_of(Key key) const {
    return (static_cast<std::uint64_t>(key) * multiplier) >> shift_;
  }

  void grow() {
    std::vector<Bucket> old = std::exchange(buckets_, std::vector<Bucket>(2 * buckets_.size()));
    --shift_;
    for (Bucket& from : old) {
      while (!from.empty()) {
        Bucket& to = buckets_[place_of(from.front().first)];
        to.splice_after(to.before_begin(), from, from.before_begin());
      }
    }
  }

  std::vector<Bucket> buckets_ = std::vector<Bucket>(first_buckets);
  int shift_ = std::countl_zero(first_buckets - 1);
  std::size_t size_ = 0;
};

}  // namespace hcasim::sim
