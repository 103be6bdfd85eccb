#include "driver_shim/subnet/endpoint.h"

#include <algorithm>
#include <utility>

#include "driver_shim/subnet/directory.h"
#include "driver_shim/verbs/specs.h"

namespace hcasim::subnet {
namespace {

using fabric::ib::Headers;
using fabric::ib::management_lane;

std::optional<Interface> interface_for(const Headers& headers) {
  if (headers.transport != fabric::ib::Transport::ud) return std::nullopt;
  if (headers.virtual_lane == management_lane) {
    return headers.dest_qp == 0 ? std::optional{Interface::subnet_management} : std::nullopt;
  }
  const bool admitted = headers.dest_qp == raw(verbs::general_services_qpn) &&
                        headers.qkey == verbs::general_services_qkey &&
                        (headers.pkey & 0x7fff) == default_partition;
  return admitted ? std::optional{Interface::general_services} : std::nullopt;
}

Peer sender_of(const Headers& headers, Interface interface) {
  Peer peer{interface, headers.source, headers.source_qp, headers.service_level, headers.grh};
  if (peer.grh) std::swap(peer.grh->source, peer.grh->destination);
  return peer;
}

Headers headers_for(const Peer& to, Lid from) {
  Headers headers{.destination = to.lid,
                  .source = from,
                  .service_level = to.service_level,
                  .grh = to.grh,
                  .transport = fabric::ib::Transport::ud,
                  .dest_qp = to.qpn};
  if (to.interface == Interface::subnet_management) {
    headers.virtual_lane = management_lane;
  } else {
    headers.qkey = verbs::general_services_qkey;
    headers.source_qp = raw(verbs::general_services_qpn);
  }
  return headers;
}

}  // namespace

Endpoint::Endpoint(sim::Simulation& simulation, fabric::Port& port, Receive receive)
    : Stage{simulation.scheduler, Clock::continuous()},
      buffers_{simulation.buffers},
      port_{port},
      receive_{std::move(receive)} {
  port.attach(*this, *this);
}

void Endpoint::send(const Peer& to, const Mad& mad) {
  sim::BufferRef payload = buffers_.take();
  mad.store(payload->bytes());
  outbox_.push(fabric::ib::encode(headers_for(to, lid()), std::move(payload), Mad::size));
  wake();
}

void Endpoint::tick(Time now) {
  while (port_.arrival() <= now) {
    if (outbox_.size() < max_backlog) take(port_.front());
    port_.pop();
  }
  if (send_at() <= now) {
    port_.send(std::move(outbox_.front()));
    outbox_.pop();
  }
}

Time Endpoint::next_wake() const { return std::min(port_.arrival(), send_at()); }

Time Endpoint::send_at() const {
  return outbox_.empty() ? never : port_.can_send_at(outbox_.front());
}

void Endpoint::take(const fabric::Packet& packet) {
  if (packet.corrupt || packet.payload_size != Mad::size) return;
  const std::optional<Headers> headers = fabric::ib::decode(packet);
  // A response to a multicast LID would reach every port.
  if (!headers || headers->destination != lid() || fabric::is_multicast(headers->source)) return;
  if (const auto interface = interface_for(*headers)) {
    receive_(sender_of(*headers, *interface), Mad::from(packet.payload_bytes()));
  }
}

}  // namespace hcasim::subnet
