#pragma once

#include <cstdint>
#include <span>

#include "driver_shim/verbs/cq.h"
#include "driver_shim/verbs/driver.h"
#include "driver_shim/verbs/observer.h"
#include "driver_shim/verbs/srq.h"

namespace hcasim::verbs {

struct QpConfig {
  Service service = Service::rc;
  Cq* send_cq = nullptr;
  Cq* receive_cq = nullptr;  // by default, the same
  std::optional<Pd> pd;      // by default, the context's
  QpCapacity capacity;
  QpRole role = QpRole::user;
  bool blueflame = true;               // the kernel's QPs never use it
  Access access = hca::remote_rights;  // what the peer may ask of an RC or UC QP
  std::uint32_t qkey = 0;              // of a UD QP
  Srq* srq = nullptr;                  // in place of a receive queue of its own
};

struct Window {
  Key rkey{};
  WindowType type = WindowType::one;
  Pd pd{};
};

// Registered memory, whose iova is its address.
struct Region {
  Key key{};
  Pd pd{};
  host::VirtualAddress address{};
  std::uint64_t length = 0;

  Sge sge(std::uint64_t offset, std::uint32_t bytes) const {
    return {raw(address) + offset, bytes, key};
  }
  Sge whole() const { return sge(0, static_cast<std::uint32_t>(length)); }
  RemoteAddress remote(std::uint64_t offset = 0) const { return {raw(address) + offset, key}; }
};

// The provider's side of a queue pair. One thread at a time may post to each of its queues.
class Qp {
 public:
  Qp(const Qp&) = delete;
  Qp& operator=(const Qp&) = delete;
  virtual ~Qp() = default;

  Qpn number() const { return number_; }
  Lid lid() const { return driver_.attributes().lid; }
  Service service() const { return service_; }
  // At least what was asked for.
  const QpCapacity& capacity() const { return capacity_; }

  // Posts the whole list with one doorbell, or none of it. ENOMEM: the queue is full, or a request
  // has too many SGEs or too much inline data. EINVAL: the service has no such operation.
  // EFAULT: inline data is not in the program's memory.
  Errno post_sends(std::span<const SendRequest> list);
  Errno post_send(const SendRequest& request) { return post_sends({&request, 1}); }
  // EINVAL if the QP has no receive queue of its own.
  Errno post_receive(const ReceiveRequest& request);
  // Binds a type 1 window to the request's range with the request's rights, under its next tag.
  // The other fields of `request.bind` are filled in here, and `window.rkey` changes at once.
  Errno bind_mw(Window& window, const Region& region, SendRequest request);

  // How many more requests fit. A send's slot is freed by polling its completion, or a later one.
  virtual std::uint32_t send_room() const = 0;
  virtual std::uint32_t receive_room() const = 0;
  // What observers will call the next send request, or the one `later` places after it.
  virtual sim::WorkId next_work(std::uint32_t later = 0) const = 0;

  Errno modify(const QpAttributes& change);
  Result<QpAttributes> query() { return driver_.query_qp(number_); }
  // Takes a connected QP from INIT to RTS.
  Errno connect(const ConnectionSettings& own, const Peer& peer);

 protected:
  Qp(Driver& driver, Qpn number, Service service, const QpCapacity& capacity)
      : driver_{driver}, number_{number}, service_{service}, capacity_{capacity} {}

 private:
  friend class Context;

  virtual Errno write_sends(std::span<const SendRequest> list) = 0;
  virtual Errno write_receive(const ReceiveRequest& request) = 0;
  // If the send queue has a doorbell record that the driver is not told of.
  virtual std::optional<host::VirtualAddress> send_record() const { return std::nullopt; }
  // Empties both queues, and drops their completions from the CQs.
  virtual void reset_queues() = 0;
  virtual void release_memory() = 0;

  Driver& driver_;
  Qpn number_;
  Service service_;
  QpCapacity capacity_;
};

// Connects two QPs directly, with no packet on the wire. One thread drives both hosts.
// Throws Error.
void connect(Qp& a, Qp& b, const ConnectionSettings& of_a = {},
             const ConnectionSettings& of_b = {});

}  // namespace hcasim::verbs
