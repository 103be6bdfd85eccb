#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/verbs/cq.h"
#include "driver_shim/verbs/driver.h"
#include "driver_shim/verbs/reporting.h"

namespace hcasim::verbs {

struct SrqConfig {
  std::uint32_t capacity = 64;
  std::uint32_t sges = 1;
  std::optional<Pd> pd;  // by default, the context's
  std::optional<SrqSpec::Xrc> xrc;
};

// The provider's side of a shared receive queue.
class Srq {
 public:
  Srq(const Srq&) = delete;
  Srq& operator=(const Srq&) = delete;
  virtual ~Srq() = default;

  Srqn number() const { return number_; }

  // ENOMEM: the queue is full, or the request has too many SGEs.
  Errno post_receive(const ReceiveRequest& request) {
    return reported_post(driver_.observer(),
                         {.queue = shared_queue(number_), .receives = {&request, 1}},
                         [&] { return write_receive(request); });
  }
  // How many more requests fit. A slot is freed by polling its completion.
  virtual std::uint32_t room() const = 0;
  virtual std::uint32_t max_sges() const = 0;

  // Asks for one srq_limit_reached, once fewer than `limit` receives are left.
  Errno arm(std::uint32_t limit) { return driver_.modify_srq(number_, {.limit = limit}); }
  Result<SrqAttributes> query() { return driver_.query_srq(number_); }

 protected:
  Srq(Driver& driver, Srqn number) : driver_{driver}, number_{number} {}

 private:
  friend class Context;

  virtual Errno write_receive(const ReceiveRequest& request) = 0;
  // Also drops the completions of an XRC SRQ from its CQ.
  virtual void release_memory() = 0;

  Driver& driver_;
  Srqn number_;
};

}  // namespace hcasim::verbs
