#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "driver_shim/verbs/context.h"
#include "driver_shim/verbs/cq.h"
#include "driver_shim/verbs/dma_watcher.h"
#include "sim/queue.h"

namespace hcasim::mellanox {

struct CqRing {
  host::VirtualAddress buffer{};
  std::uint32_t entries = 0;     // a power of two
  std::uint32_t slot_bytes = 0;  // a CQE ends its slot

  std::uint64_t bytes() const { return std::uint64_t{entries} * slot_bytes; }
};

// The ring of a provider's CQ: which entries wait to be read, and when each landed. A counter
// names an entry, and wraps at 32 bits. The family says what the entries mean and who owns them.
template <typename Cqe>
class Cq : public verbs::Cq {
 public:
  bool has_completion() const final { return !landed_at_.empty(); }

 protected:
  Cq(verbs::Context& context, verbs::DmaWatcher& watcher, hca::Cqn cqn, const CqRing& ring)
      : verbs::Cq{context, cqn},
        memory_{context.memory()},
        activity_{context.activity()},
        watcher_{watcher},
        ring_{ring} {
    watch();
  }

  const CqRing& ring() const { return ring_; }
  // The counter of the oldest unread entry.
  std::uint32_t consumed() const { return consumed_; }
  std::uint32_t unread() const { return static_cast<std::uint32_t>(landed_at_.size()); }
  Time oldest_landed_at() const { return landed_at_.front(); }

  Cqe read(std::uint32_t counter) const {
    Cqe cqe;
    memory_.read(address_of(counter), cqe.bytes);
    return cqe;
  }
  void write(std::uint32_t counter, const Cqe& cqe) {
    memory_.write(address_of(counter), cqe.bytes);
  }

  // Passes the oldest entry. The family must then tell the card.
  void advance() {
    landed_at_.pop();
    ++consumed_;
  }

  // Drops entries by moving older ones up over them. Returns how many to consume at the front.
  std::uint32_t close_up(const std::function<bool(const Cqe&)>& drop) {
    std::uint32_t dropped = 0;
    for (std::uint32_t place = unread(); place-- > 0;) {
      const Cqe cqe = read(consumed_ + place);
      if (drop(cqe)) {
        ++dropped;
      } else if (dropped != 0) {
        put_unread(consumed_ + place + dropped, cqe);
        landed_at_[place + dropped] = landed_at_[place];
      }
    }
    return dropped;
  }

  // Frees the old ring, and puts its unread entries in `ring`, from the counter `first` on.
  void move_to(const CqRing& ring, std::uint32_t first) {
    std::vector<Cqe> held;
    held.reserve(unread());
    for (std::uint32_t place = 0; place < unread(); ++place)
      held.push_back(read(consumed_ + place));
    release_memory();
    ring_ = ring;
    consumed_ = first;
    for (std::uint32_t counter = first; const Cqe& cqe : held) put_unread(counter++, cqe);
    watch();
    on_written(sim::now());
  }

 private:
  // Whether the entry at `counter` is a completion that software may read.
  virtual bool is_ready(std::uint32_t counter) const = 0;
  // Writes an entry so that it is ready at `counter`.
  virtual void put_unread(std::uint32_t counter, Cqe cqe) = 0;

  void watch() {
    watcher_.watch(ring_.buffer, ring_.bytes(), [this](Time now) { on_written(now); });
  }

  void release_memory() final {
    watcher_.unwatch(ring_.buffer, ring_.bytes());
    memory_.release(ring_.buffer, ring_.bytes());
  }

  // This stands for a CPU that spins on the next entry's owner bit.
  void on_written(Time now) {
    const std::uint32_t before = unread();
    while (unread() < ring_.entries && is_ready(consumed_ + unread())) landed_at_.push(now);
    if (unread() != before) activity_.notify();
  }

  host::VirtualAddress address_of(std::uint32_t counter) const {
    const std::uint64_t slot = counter % ring_.entries;
    return ring_.buffer + ((slot + 1) * ring_.slot_bytes - Cqe::size);
  }

  host::SimulatedAddressSpace& memory_;
  sim::Signal& activity_;
  verbs::DmaWatcher& watcher_;
  CqRing ring_;
  std::uint32_t consumed_ = 0;
  sim::Queue<Time> landed_at_;  // of each unread entry
};

}  // namespace hcasim::mellanox
