#include "models/hca/iwarp/connection_table.h"

namespace hcasim::hca::iwarp {

Connection& ConnectionTable::open(Endpoint local, Endpoint remote) {
  removed_.clear();
  const ConnectionId id{++opened_};
  auto& connection = by_id_[id];
  connection = std::make_unique<Connection>(Connection{.id = id, .local = local, .remote = remote});
  const bool is_new = by_endpoints_.emplace(std::pair{local.port, remote}, connection.get()).second;
  invariant(is_new, "two endpoints have one connection at most");
  return *connection;
}

void ConnectionTable::remove(Connection& connection) {
  detach(connection);
  connection.phase = Phase::ended;
  by_endpoints_.erase({connection.local.port, connection.remote});
  removed_.push_back(std::move(by_id_.extract(connection.id).mapped()));
}

void ConnectionTable::attach(Connection& connection, QueuePair& qp) {
  connection.qp = &qp;
  by_qp_[qp.qpn] = &connection;
}

QueuePair* ConnectionTable::detach(Connection& connection) {
  if (connection.qp != nullptr) by_qp_.erase(connection.qp->qpn);
  return std::exchange(connection.qp, nullptr);
}

Connection* ConnectionTable::find(ConnectionId id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second.get();
}

Connection* ConnectionTable::find(std::uint16_t local_port, Endpoint remote) const {
  const auto found = by_endpoints_.find({local_port, remote});
  return found == by_endpoints_.end() ? nullptr : found->second;
}

Connection* ConnectionTable::find(const QueuePair& qp) const {
  const auto found = by_qp_.find(qp.qpn);
  return found == by_qp_.end() ? nullptr : found->second;
}

}  // namespace hcasim::hca::iwarp
