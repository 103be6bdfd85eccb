#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "driver_shim/hosting/event_descriptor.h"
#include "driver_shim/hosting/server/pipe.h"
#include "sim/stage.h"

namespace hcasim::hosting {

// Delivers records to a pipe, each after the time that an interrupt takes to reach a program.
class EventPipe final : public EventDescriptor, private sim::Stage {
 public:
  struct Setup {
    std::size_t record_bytes = 0;
    Time delay{};
    std::function<void()> before_delivery;
    std::function<void()> on_hang_up;
  };

  EventPipe(sim::Scheduler& scheduler, boost::asio::io_context& io, Descriptor writer, Setup setup);

  void push(ConstBytes record) override;
  std::size_t take_back(const std::function<bool(ConstBytes record)>& matches) override;

 private:
  struct Pending {
    Time due;
    std::vector<std::uint8_t> record;
  };

  void tick(Time now) override;
  Time next_wake() const override;
  void deliver();
  void on_hang_up();

  Setup setup_;
  Pipe pipe_;
  std::deque<Pending> pending_;
  bool full_ = false;
  bool closed_ = false;
};

}  // namespace hcasim::hosting
