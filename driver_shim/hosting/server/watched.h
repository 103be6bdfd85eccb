#pragma once

// Boost.Asio 1.74 forgets to include <utility>.
// clang-format off
#include <utility>
// clang-format on

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <functional>
#include <memory>

#include "driver_shim/hosting/server/descriptor.h"

namespace hcasim::hosting {

// A descriptor that the io_context watches. Once it is destroyed, no handler is called.
class Watched {
 public:
  using Condition = boost::asio::posix::stream_descriptor::wait_type;

  Watched(boost::asio::io_context& io, Descriptor descriptor)
      : stream_{std::make_shared<boost::asio::posix::stream_descriptor>(io, descriptor.release())} {
  }

  int get() const { return stream_->native_handle(); }

  // Calls the handler once. A hang-up meets every condition.
  void when(Condition condition, std::function<void()> handler) {
    stream_->async_wait(condition, [alive = std::weak_ptr{stream_}, handler = std::move(handler)](
                                       const boost::system::error_code& /*error*/) {
      if (!alive.expired()) handler();
    });
  }

 private:
  std::shared_ptr<boost::asio::posix::stream_descriptor> stream_;
};

}  // namespace hcasim::hosting
