#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca {

// Owns the completion queues: writes CQEs, and raises an event for a queue that is armed.
class CompletionStage final : public PipelineStage {
 public:
  explicit CompletionStage(Core& core);

  CommandStatus create(Cqn cqn, const CqContext& context);
  CommandStatus destroy(Cqn cqn);
  void clear();
  void arm(DoorbellPage page, Cqn cqn, bool solicited_only,
           std::optional<std::uint32_t> consumer_index);
  void arm_from_record(DoorbellPage page, Cqn cqn);
  void advance(DoorbellPage page, Cqn cqn, std::uint32_t count);
  CommandStatus moderate(Cqn cqn, CqModeration moderation);

  // See Engine::begin_cq_resize().
  CqResizeResult begin_resize(Cqn cqn, const Ring& ring);
  CqResizeResult commit_resize(Cqn cqn);
  void cancel_resize(Cqn cqn);

 private:
  enum class Arming : std::uint8_t { none, solicited, any };

  struct Resize {
    Ring ring;
    sim::BufferRef record;
    Time record_arrival{};
  };

  struct CompletionQueue {
    std::uint32_t counter() const { return context.ring.counter_for(produced); }
    std::uint32_t unread() const { return static_cast<std::uint32_t>(produced - consumed); }

    Cqn cqn{};
    CqContext context;
    std::uint64_t produced = 0;
    std::uint64_t consumed = 0;  // as far as the card knows
    std::optional<std::uint64_t> last_solicited;
    Arming arming = Arming::none;
    bool broken = false;
    std::optional<Resize> resize;

    // The event that moderation is holding back.
    std::uint32_t unannounced = 0;
    Time announce_at = never;

    // A read of the consumer's record that is under way.
    sim::BufferRef record;
    Time record_asked_at{-1};
    Time record_arrival{};
  };

  struct ArmRead {
    Cqn cqn{};
    sim::BufferRef record;
    Time arrival{};
  };

  void tick(Time now) override;
  Time next_wake() const override;

  sim::Fifo<PendingCompletion>& choose_source();
  CompletionQueue* find(Cqn cqn);
  // Null unless it is that page's.
  CompletionQueue* find(DoorbellPage page, Cqn cqn);
  std::uint32_t unread_by(const CompletionQueue& cq, const sim::BufferRef& record) const;
  bool reads_records() const { return chip_.traits().consumer_notice == ConsumerNotice::record; }
  void arm(CompletionQueue& cq, bool solicited_only, std::uint32_t unseen);
  CqResizeResult switch_rings(CompletionQueue& cq);
  void finish_arm_reads(Time now);
  // False if stalled.
  bool serve(QueuePair& qp, const PendingCompletion& pending, Time now);
  Progress write(Turn& turn, CompletionQueue& cq, Completion completion);
  Progress find_room(Turn& turn, CompletionQueue& cq);
  void announce(CompletionQueue& cq, const Turn& turn);
  void notify(CompletionQueue& cq, const Turn& turn);

  std::unordered_map<Cqn, CompletionQueue> cqs_;
  // The completion that is being written, and when its turn began.
  sim::Fifo<PendingCompletion>* source_ = nullptr;
  Time began_{};
  bool waits_for_resize_ = false;
  std::set<std::pair<Time, Cqn>> announcements_;
  sim::Queue<ArmRead> arm_reads_;
};

}  // namespace hcasim::hca
