#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "driver_shim/cm/manager.h"
#include "scenarios/engine/iser/endpoint.h"
#include "scenarios/engine/iser/poller.h"
#include "scenarios/engine/iser/transfers.h"
#include "sim/queue.h"

namespace hcasim::scenarios::iser {

// The target's side of one connection. It runs on a CPU that it may share with other sessions.
class TargetSession {
 public:
  TargetSession(verbs::Context& context, Poller& poller, const IserSettings& settings,
                Observers observers, std::span<Trail> trails);
  static std::uint32_t max_completions(const verbs::Context& context, const IserSettings& settings);

  hca::Qpn qpn() const { return endpoint_.qp().number(); }
  void accept(cm::Manager& manager, const cm::Connection& request);

  void on_completion(const Arrival& arrival);
  // When the backing store next finishes a command, or `never`.
  Time store_done_at() const { return in_store_.empty() ? never : in_store_.front().done_at; }
  void on_store_done();

 private:
  // A command, which keeps its receive buffer until it is answered.
  struct Received {
    Command command;
    std::uint32_t buffer = 0;
  };

  // What the target needs for a command, from its start until its response is acknowledged.
  struct Context {
    std::uint32_t index = 0;
    host::VirtualAddress pages{};
    Received received;
    bool fetching = false;
  };

  struct StoreAccess {
    Context* context;
    Time done_at;
  };

  void on_login(const verbs::Completion& completion);
  void on_command(const Arrival& arrival);
  void on_data_fetched(Context& context, const Arrival& arrival);
  Command check_command(const verbs::Completion& completion) const;

  void start_backlog();
  void fetch_data(Context& context);
  void access_store(Context& context);
  void respond(Context& context);

  static DataRange rdma_part(const Context& context);
  Trail& trail_of(const Command& command) const { return trails_[raw(command.itt)]; }

  verbs::Context& verbs_;
  Poller& poller_;
  IserSettings settings_;
  std::span<Trail> trails_;  // by task tag
  Endpoint endpoint_;
  PduBuffers responses_;
  Transfers transfers_;
  Chain chain_;
  bool invalidates_ = false;
  SequenceNumbers numbers_;

  std::vector<Context> contexts_;
  std::vector<Context*> idle_;
  sim::Queue<Received> backlog_;  // waiting for a context
  sim::Queue<StoreAccess> in_store_;
};

// An iSER target on one CPU. It lives in a sim::Thread, and throws Failure when a connection fails.
class Target {
 public:
  Target(verbs::Context& context, const IserSettings& settings, std::uint32_t max_sessions,
         Observers observers);

  // Waits for an initiator, whose I/Os have these trails. The manager must be listening.
  void accept(cm::Manager& manager, std::span<Trail> trails);
  [[noreturn]] void serve();

 private:
  verbs::Context& context_;
  IserSettings settings_;
  Observers observers_;
  Poller poller_;
  std::map<hca::Qpn, std::unique_ptr<TargetSession>> sessions_;
};

}  // namespace hcasim::scenarios::iser
