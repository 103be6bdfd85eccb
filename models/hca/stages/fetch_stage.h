#pragma once

#include <cstdint>

#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca {

// Reads send WQEs from host memory. A doorbell does not say how many there are, so it reads
// several slots at once, and goes on until it finds one that software still owns.
class FetchStage final : public PipelineStage {
 public:
  explicit FetchStage(Core& core);

 private:
  struct Fetch {
    QpRef qp;
    sim::BufferRef buffer;
    std::uint32_t first = 0;  // WQE counter
    std::uint32_t slots = 0;
    std::uint32_t slot_bytes = 0;
    DoorbellTimes doorbell;
    Time issued{};
    Time arrival{};
  };

  void tick(Time now) override;
  Time next_wake() const override;

  void serve(QueuePair& qp, Time now);
  void issue(QueuePair& qp, const SlotRun& run, Time now);
  void decode(QueuePair& qp, const Fetch& fetch, Time now);
  // False if the WQE is not there yet, or must be read again.
  bool decode_slot(QueuePair& qp, ConstBytes bytes);

  sim::Fifo<Fetch> fetches_;
};

}  // namespace hcasim::hca
