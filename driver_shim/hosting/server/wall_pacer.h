#pragma once

#include "driver_shim/hosting/server/clients.h"
#include "driver_shim/hosting/server/wall_anchor.h"
#include "driver_shim/hosting/server/watched.h"

namespace hcasim::hosting {

// Programs run freely. To them the cards' work takes no time, since a reply waits until the
// simulation has settled. Between bursts of work, simulated time follows the wall clock.
class WallPacer final : public Pacer {
 public:
  WallPacer(sim::Scheduler& scheduler, boost::asio::io_context& io, Clients& clients)
      : scheduler_{scheduler}, io_{io}, clients_{clients}, settled_{scheduler.now()} {}

  void step() override;
  Time start_of(Time stamp) override;
  void on_waking_program() override {}

 private:
  void work();
  void idle();
  Time idle_time_reached() const;

  sim::Scheduler& scheduler_;
  boost::asio::io_context& io_;
  Clients& clients_;
  WallAnchor settled_;
  Time latest_start_{};
};

}  // namespace hcasim::hosting
