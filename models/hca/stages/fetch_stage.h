#pragma once

#include <array>
#include <cstdint>

#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca {

// Reads send WQEs from host memory. It reads several slots at once, and goes on until it finds
// one that software still owns, or comes to the end of the last chain.
class FetchStage final : public PipelineStage {
 public:
  explicit FetchStage(Core& core);

 private:
  static constexpr std::size_t max_slots = 16;

  struct Fetch {
    QpRef qp;
    sim::BufferRef buffer;
    std::uint32_t first = 0;  // see SendPlace::position
    std::uint32_t chains_announced = 0;
    std::uint32_t slots = 0;
    std::uint32_t slot_bytes = 0;
    DoorbellTimes doorbell;
    Time issued{};
    std::array<Time, max_slots> arrivals{};  // of each slot
    std::uint32_t slots_in = 0;              // that have arrived, and been decoded
  };

  void tick(Time now) override;
  Time next_wake() const override;

  void serve(QueuePair& qp, Time now);
  void issue(QueuePair& qp, const SlotRun& run, Time now);
  void read_slots(Fetch& fetch, const SlotRun& run, std::uint32_t stride);
  Time decodable_at(const Fetch& fetch, std::uint32_t slot) const;
  Time next_decode_at() const;
  // False if it has yet to decode slots that are still on their way.
  bool decode(QueuePair& qp, Fetch& fetch, Time now);
  // The bytes of the queue's next WQE. Empty if the fetch does not have them.
  ConstBytes next_wqe_in(const Fetch& fetch, const SendQueue& send) const;
  void publish_tail(const QueuePair& qp);
  bool has_more(const SendQueue& send) const;
  // False if the WQE is not there yet, or must be read again.
  bool decode_slot(QueuePair& qp, ConstBytes bytes);
  SendLayout layout() const { return chip_.traits().send_layout; }

  sim::Fifo<Fetch> fetches_;
};

}  // namespace hcasim::hca
