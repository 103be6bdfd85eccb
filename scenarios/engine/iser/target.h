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

using TrailsByInitiator = std::map<hca::Lid, std::span<Trail>>;

class TargetSession;

// The backing store's work on one command. All take equally long, so they end in order.
struct StoreAccess {
  TargetSession* session;
  std::uint32_t context;
  Time done_at;
};
using Store = sim::Queue<StoreAccess>;

// The target's side of one connection. It runs on a CPU that it may share with other sessions.
class TargetSession {
 public:
  TargetSession(verbs::Context& context, Poller& poller, Store& store, const IserSettings& settings,
                Observers observers);

  hca::Qpn qpn() const { return endpoint_.qp().number(); }
  void accept(cm::Manager& manager, const cm::Connection& request, std::span<Trail> trails);

  void on_completion(const Arrival& arrival);
  void on_store_done(std::uint32_t context) { respond(contexts_[context]); }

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
  Store& store_;
  const IserSettings& settings_;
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
};

// An iSER target, whose one CPU serves every session from one CQ. It lives in a sim::Thread, and
// throws Failure when a connection fails.
class Target {
 public:
  // The settings must outlive it.
  Target(verbs::Context& context, const IserSettings& settings, Observers observers);

  // Waits for any one initiator. The manager must be listening.
  void accept(cm::Manager& manager, const TrailsByInitiator& trails);
  [[noreturn]] void serve();

 private:
  verbs::Context& context_;
  const IserSettings& settings_;
  Observers observers_;
  Poller poller_;
  Store store_;
  std::map<hca::Qpn, std::unique_ptr<TargetSession>> sessions_;
};

}  // namespace hcasim::scenarios::iser
