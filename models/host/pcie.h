#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>

#include "models/host/bus_timing.h"
#include "models/host/config.h"
#include "models/host/memory.h"
#include "models/host/pci_function.h"
#include "sim/buffer.h"
#include "sim/probe.h"
#include "sim/queue.h"
#include "sim/simulation.h"
#include "sim/stage.h"

namespace hcasim::host {

// A card's write has just changed memory.
struct DmaWritten {
  Time time;
  BusAddress address;
  std::uint32_t length;
  ConstBytes bytes;  // which last only for the event
};

// Something has been issued, and is under way until `end`.
struct BusTransfer {
  enum class Kind : std::uint8_t { mmio_write, dma_read, dma_write };  // an interrupt is a write
  Kind kind;
  Time end;
};

// The slot between a host and one card. Construct it before the card's stages, which may then use
// a read's buffer at the very time that read() returned.
//
// Writes and interrupts land in order. A read never passes an earlier write, and reads complete in
// order. Memory is sampled or changed when a burst reaches the host.
class Pcie final : private sim::Stage {
 public:
  Pcie(sim::Simulation& simulation, const PcieConfig& config, Memory& memory);

  void plug(PciFunction& function) { function_ = &function; }

  // The host's side.

  // Posted: it returns at once, and needs no thread. At most MmioWrite::capacity bytes.
  void mmio_write(std::uint32_t bar, std::uint64_t offset, ConstBytes data);
  // Blocks the calling sim::Thread for the round trip.
  void mmio_read(std::uint32_t bar, std::uint64_t offset, Bytes into);
  // The same in no time and from anywhere, for a register that reading does not change.
  void peek(std::uint32_t bar, std::uint64_t offset, Bytes into);
  // The handler runs outside any thread, so it must not block. An empty one masks the vector.
  void set_interrupt_handler(std::uint32_t vector, std::function<void()> handler);

  // The card's side. Bursts are issued now and always accepted. `offset` is into the buffer.

  // Returns when the last byte is in the card.
  Time read(BusAddress address, sim::BufferRef into, std::uint32_t offset, std::uint32_t length);
  // Returns when the burst lands in memory. Those bytes of the buffer must not change until then.
  Time write(BusAddress address, sim::BufferRef from, std::uint32_t offset, std::uint32_t length);
  // MSI-X: a posted write. Returns when it reaches the host.
  Time interrupt(std::uint32_t vector);

  // One way, between the card and the memory controller.
  Time latency() const { return config_.latency; }

  // Back-pressure. Either may be in the past, and only a new burst moves it later.
  Time read_slot_at() const { return link_->tag_free_at(); }
  Time write_room_at(std::uint32_t length) const;
  // When the writes issued so far have all left the card.
  Time writes_sent_at() const { return link_->writes_end(); }

  sim::Probe<DmaWritten>& written() { return written_; }
  sim::Probe<BusTransfer>& issued() { return issued_; }
  // Each store, as it leaves the CPU.
  sim::Probe<MmioWrite>& stored() { return stored_; }
  // For observers.
  Memory& memory() { return memory_; }

 private:
  struct Burst {
    Bytes bytes() const { return buffer->bytes().subspan(offset, length); }

    BusAddress address{};
    sim::BufferRef buffer;
    std::uint32_t offset = 0;
    std::uint32_t length = 0;
  };

  struct Read {
    Time arrival;
    Burst burst;
  };

  struct Write {
    Time arrival;
    Burst burst;                 // with no buffer, this is an interrupt
    std::uint64_t bytes_before;  // the payload of all earlier writes
    std::uint32_t vector;
  };

  struct Store {
    Time arrival;
    MmioWrite write;
  };

  void tick(Time now) override;
  Time next_wake() const override;
  Time post(Burst burst, std::uint32_t vector);
  void land(const Write& write);

  PcieConfig config_;
  Memory& memory_;
  PciFunction* function_ = nullptr;
  std::unique_ptr<BusTiming> link_;
  sim::Queue<Read> reads_;
  sim::Queue<Write> writes_;
  sim::Queue<Store> stores_;
  std::uint64_t bytes_written_ = 0;
  std::map<std::uint32_t, std::function<void()>> interrupt_handlers_;
  sim::Probe<DmaWritten> written_;
  sim::Probe<BusTransfer> issued_;
  sim::Probe<MmioWrite> stored_;
};

}  // namespace hcasim::host
