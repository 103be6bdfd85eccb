#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "models/hca/iwarp/connection.h"

namespace hcasim::hca::iwarp {

// A card's connections, by each of the things that name one. Look-ups return null for none.
class ConnectionTable {
 public:
  // The endpoints must not be joined already.
  Connection& open(Endpoint local, Endpoint remote);
  // A reference to it stays good until the next open().
  void remove(Connection& connection);

  void attach(Connection& connection, QueuePair& qp);
  // Returns the QP that it had, if any.
  QueuePair* detach(Connection& connection);

  Connection* find(ConnectionId id) const;
  Connection* find(std::uint16_t local_port, Endpoint remote) const;
  Connection* find(const QueuePair& qp) const;

 private:
  std::unordered_map<ConnectionId, std::unique_ptr<Connection>> by_id_;
  std::map<std::pair<std::uint16_t, Endpoint>, Connection*> by_endpoints_;
  std::unordered_map<Qpn, Connection*> by_qp_;
  std::vector<std::unique_ptr<Connection>> removed_;
  std::uint32_t opened_ = 0;
};

}  // namespace hcasim::hca::iwarp
