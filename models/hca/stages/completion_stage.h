#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca {

// Owns the completion queues: writes CQEs, and raises an event for a queue that is armed.
class CompletionStage final : public PipelineStage {
 public:
  explicit CompletionStage(Core& core);

  CommandStatus create(Cqn cqn, const CqContext& context);
  CommandStatus destroy(Cqn cqn);
  void clear() { cqs_.clear(); }
  void arm(DoorbellPage page, Cqn cqn, bool solicited_only, std::uint32_t consumer_index);

 private:
  enum class Arming : std::uint8_t { none, solicited, any };

  struct CompletionQueue {
    Cqn cqn{};
    CqContext context;
    std::uint32_t produced = 0;
    std::uint32_t consumed = 0;  // as far as the card knows
    std::optional<std::uint32_t> last_solicited;
    Arming arming = Arming::none;
    bool broken = false;

    // A read of the consumer's record that is under way.
    sim::BufferRef record;
    Time record_asked_at{-1};
    Time record_arrival{};
  };

  void tick(Time now) override;
  Time next_wake() const override;

  sim::Fifo<PendingCompletion>& choose_source();
  Progress write(Turn& turn, CompletionQueue& cq, Completion completion);
  Progress find_room(Turn& turn, CompletionQueue& cq);
  void notify(CompletionQueue& cq, const Turn& turn);

  std::unordered_map<Cqn, CompletionQueue> cqs_;
  // The completion that is being written, and when its turn began.
  sim::Fifo<PendingCompletion>* source_ = nullptr;
  Time began_{};
};

}  // namespace hcasim::hca
