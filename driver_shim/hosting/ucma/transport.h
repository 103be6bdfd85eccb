#pragma once

#include <netinet/in.h>
// After the C library's, so that it leaves out its own sockaddr_in6.
#include <rdma/rdma_user_cm.h>

#include <functional>
#include <memory>
#include <optional>

#include "driver_shim/cm/connection.h"
#include "driver_shim/hosting/ucma/socket_address.h"
#include "driver_shim/hosting/uverbs/qp_type.h"
#include "driver_shim/verbs/result.h"

// What rdma_cm asks of a card's own way of connecting. No call blocks.
namespace hcasim::hosting::ucma {

using uverbs::QpType;
using verbs::Errno;
using verbs::Result;

// Numbered as in enum rdma_cm_event_type.
enum class EventType : std::uint32_t {
  address_resolved = 0,
  address_error = 1,
  route_resolved = 2,
  route_error = 3,
  connect_request = 4,
  connect_response = 5,
  unreachable = 7,
  rejected = 8,
  established = 9,
  disconnected = 10,
  multicast_join = 12,
  timewait_exit = 15,
};

struct Event {
  EventType type{};
  int status = 0;  // a negated errno, or the transport's own code
  decltype(rdma_ucm_event_resp::param) parameters{};
};

// What a program has settled about one end of a connection.
struct Terms {
  cm::PortSpace space{};
  QpType qp_type{};
  std::optional<SocketAddress> source;
  std::optional<SocketAddress> destination;
  std::optional<std::uint8_t> ack_timeout;
};

// Queues an event for the program, after a delay.
using Report = std::function<void(const Event& event, Time delay)>;

// One end of a connection, from the moment that its card is known.
class Endpoint {
 public:
  virtual ~Endpoint() = default;

  // Fills in the card, and as much of the path as is known.
  virtual void describe(rdma_ucm_query_route_resp& route) const = 0;
  // False if the destination cannot be reached from this card.
  virtual bool find_route() = 0;
  // With which the program moves its QP to `state`.
  virtual Result<verbs::QpAttributes> qp_attributes(verbs::QpState state) const = 0;

  virtual Errno connect(const rdma_ucm_conn_param& parameters) = 0;
  // The end that connected accepts the response, with parameters that are not marked valid.
  virtual Errno accept(const rdma_ucm_conn_param& parameters) = 0;
  virtual Errno reject(ConstBytes private_data, std::uint8_t reason) = 0;
  virtual Errno assume_established() = 0;
  virtual Errno disconnect() = 0;
  // How to send to the group.
  virtual Result<rdma_ucm_ud_param> join(const SocketAddress& group) = 0;
  // Rejects or disconnects the peer, and reports nothing more.
  virtual void close() = 0;
};

// `terms` must outlast the endpoint, which sees what changes in it.
using MakeEndpoint = std::function<std::unique_ptr<Endpoint>(const Terms& terms, Report report)>;

struct Request {
  Terms terms;  // as the listening end sees them
  Event event;
  MakeEndpoint take;
};

class Transport {
 public:
  using OnRequest = std::function<cm::Admission(const Request&)>;

  virtual ~Transport() = default;

  virtual std::unique_ptr<Endpoint> open(const Terms& terms, Report report) = 0;
  virtual Errno listen(cm::PortSpace space, cm::Port port, OnRequest on_request) = 0;
  virtual void stop_listening(cm::PortSpace space, cm::Port port) = 0;
};

}  // namespace hcasim::hosting::ucma
