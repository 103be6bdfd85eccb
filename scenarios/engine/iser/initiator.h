#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "driver_shim/cm/manager.h"
#include "scenarios/engine/iser/endpoint.h"
#include "scenarios/engine/iser/key_pool.h"
#include "scenarios/engine/iser/meter.h"
#include "scenarios/engine/iser/poller.h"
#include "sim/queue.h"
#include "sim/random.h"

namespace hcasim::scenarios::iser {

// What the two ends settled in the connection's set-up and the login.
struct Agreement {
  Registration registration = Registration::fast_reg;
  bool offered_remote_invalidation = false;
  Invalidation invalidation = Invalidation::local_deferred;
  std::uint32_t immediate_bytes = 0;
  std::uint32_t target_initiator_depth = 0;  // RDMA Reads that the target may have outstanding
};

// An iSER initiator on one CPU, and an application that submits an I/O whenever one completes.
// It lives in a sim::Thread, and throws Failure when its connection fails.
class Initiator {
 public:
  // It is `settings.initiators[index]`. The settings must outlive it, and their `immediate_lkey` is
  // not `automatic`.
  Initiator(verbs::Context& context, const IserSettings& settings, std::uint32_t index,
            std::uint64_t seed, Observers observers, std::span<Trail> trails, Meter& meter);

  // Connects, and logs in.
  Agreement connect(cm::Manager& manager, fabric::Lid target, std::uint32_t path_mtu);
  // Returns when they have all completed, with how long the CPU was busy.
  Time run(std::uint64_t ios);
  // Waits for the requests that completed I/Os have left in the send queue.
  void drain();

 private:
  struct Task {
    Itt itt{};
    bool awaits_response = false;
    Time submitted{};
    Direction direction = Direction::read;
    DataRange data;
    Mapping mapping = Mapping::advertised;
    PooledKey* pooled = nullptr;
  };

  void log_in();

  void submit();
  void start_submitted();
  void start(Task& task);
  Mapping choose_mapping(const Task& task, std::uint32_t immediate_bytes) const;
  std::optional<Advertisement> advertise(const Task& task, std::uint32_t immediate_bytes) const;
  void attach_immediate_data(const Task& task, std::uint32_t bytes, verbs::SgeList& list) const;

  void on_completion(const Arrival& arrival);
  void on_response(const Arrival& arrival);
  Task& check_response(const Response& response, const verbs::Completion& completion);
  bool invalidate_after_response(Task& task);
  void unmap_after_response(Task& task);
  void complete(Task& task);

  Trail& trail_of(const Task& task) const { return trails_[raw(task.itt)]; }

  verbs::Context& context_;
  const IserSettings& settings_;
  std::uint32_t index_;
  sim::Random random_;
  Breakdown& breakdown_;
  std::span<Trail> trails_;  // by task tag
  Meter& meter_;
  Poller poller_;
  Endpoint endpoint_;
  PduBuffers commands_;
  std::unique_ptr<KeyPool> keys_;
  std::optional<hca::Key> global_key_;
  Agreement agreement_;
  Chain chain_;

  std::vector<Task> tasks_;
  std::vector<Task*> idle_;
  sim::Queue<Task*> submitted_;  // and waiting for the CPU, or for room in the send queue
  std::uint32_t in_flight_ = 0;
  std::uint64_t unsubmitted_ = 0;
  std::uint64_t commands_sent_ = 0;
  std::uint64_t next_position_;
  std::uint32_t exp_stat_sn_ = 0;
};

}  // namespace hcasim::scenarios::iser
