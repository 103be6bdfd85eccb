#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "models/hca/iwarp/failures.h"
#include "models/hca/types.h"
#include "sim/probe.h"

// How a driver opens and closes an iWARP card's connections.
namespace hcasim::hca::iwarp {

// A card never uses one twice.
enum class ConnectionId : std::uint32_t {};

// A node's MAC and IP addresses both follow from its LID.
struct Endpoint {
  auto operator<=>(const Endpoint&) const = default;

  Lid node{};
  std::uint16_t port = 0;
};

// MPA allows 512 bytes, of which IRD and ORD take four.
inline constexpr std::size_t max_private_data = 508;

// What one side says in its MPA request or reply.
struct Offer {
  std::uint32_t ird = 0;  // how many reads it will serve at once
  std::uint32_t ord = 0;  // how many it would like to have outstanding
  std::vector<std::uint8_t> private_data;
};

struct ConnectionEvent {
  enum class Kind : std::uint8_t {
    requested,    // at a listener, which must accept or reject
    established,  // the QP is in RTS; the passive side hears this from within accept()

    // Each connection that the driver knows of ends with exactly one of these, unless the driver
    // rejects it. A QP that had reached RTS is then in the error state. Any other is untouched.
    rejected,    // by the peer's MPA reply
    refused,     // nothing listens on that port
    timed_out,   // TCP gave up
    closed,      // in good order, by either side
    reset,       // by either side
    terminated,  // a Terminate was sent or received
  };

  Kind kind{};
  ConnectionId id{};
  Endpoint local;
  Endpoint remote;
  Offer peer;  // as the peer put it, once it has
};

// Calls take no simulated time. One that names a connection which has ended does nothing.
//
// A QP must be in INIT or RTR and have no connection. The card takes it to RTS, and itself sends
// the MPA frames and the ready-to-receive message. After that, moving the QP to SQD is the same as
// close(), and moving it to ERR or RESET the same as abort().
class Connections {
 public:
  virtual ~Connections() = default;

  // The handler is called from the card's stages and from the calls below. It should only note the
  // event and wake someone, and must not call the card.
  virtual void set_handler(std::function<void(const ConnectionEvent&)> handler) = 0;

  // False if the port has a listener already.
  virtual bool listen(std::uint16_t port) = 0;
  // Requests that have been reported can still be answered.
  virtual void stop_listening(std::uint16_t port) = 0;

  // With `local_port` 0 the card picks one. Nothing if the QP is not fit, the private data is too
  // long, or those two endpoints are joined already.
  virtual std::optional<ConnectionId> connect(Qpn qpn, std::uint16_t local_port, Endpoint remote,
                                              const Offer& offer) = 0;
  // False if no such request waits, the QP is not fit, or the private data is too long.
  virtual bool accept(ConnectionId id, Qpn qpn, const Offer& offer) = 0;
  virtual bool reject(ConnectionId id, ConstBytes private_data) = 0;

  // Starts no more requests, and sends a FIN after those that have started.
  virtual void close(ConnectionId id) = 0;
  // Sends a RST.
  virtual void abort(ConnectionId id) = 0;

  virtual sim::Probe<Terminated>& terminations() = 0;
};

}  // namespace hcasim::hca::iwarp
