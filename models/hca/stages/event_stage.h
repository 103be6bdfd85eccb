#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca {

// Owns the event queues: writes EQEs, and interrupts for a queue that is armed. Events wait while
// their queue is full, and are dropped if it does not exist.
class EventStage final : public PipelineStage {
 public:
  explicit EventStage(Core& core);

  CommandStatus create(Eqn eqn, const EqContext& context);
  CommandStatus destroy(Eqn eqn);
  void clear();
  void route_async_events(std::optional<Eqn> eqn);
  void update(Eqn eqn, std::uint32_t consumer_index, bool arm);

 private:
  struct EventQueue {
    std::uint32_t unread() const { return (produced - consumed) & 0xff'ffff; }

    EqContext context;
    std::uint32_t produced = 0;
    std::uint32_t consumed = 0;
  };

  void tick(Time now) override;
  Time next_wake() const override;

  std::optional<Eqn> destination() const;
  bool is_blocked() const;
  Progress write(Turn& turn, EventQueue& eq, const Event& event);
  void interrupt_if_armed(EventQueue& eq, const Turn& turn);

  std::map<Eqn, EventQueue> eqs_;
  std::optional<Eqn> async_eq_;
};

}  // namespace hcasim::hca
