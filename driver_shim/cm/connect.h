#pragma once

#include "driver_shim/cm/manager.h"
#include "driver_shim/verbs/qp.h"

// Whole handshakes, which block until they end and take a QP from INIT to RTS on the way,
// over either transport. The two ends run in different threads:
//
//   require(manager.listen(3260), "listen");
//   const Connection& request = *manager.next_request(3260);
//   require(accept(manager, request, qp, {.private_data = answer}), "accept");
//
//   const Connection& connection = connect(manager, qp, {lid, 3260}, {.private_data = flags});
//   require(outcome(connection), "connect");
namespace hcasim::cm {

// Ends established, rejected or unreachable. Throws verbs::Error if the offer or the QP is unfit.
const Connection& connect(Manager& manager, verbs::Qp& qp, const Address& to, const Offer& offer);
// Returns the outcome, or why the offer or the QP is unfit.
verbs::Errno accept(Manager& manager, const Connection& request, verbs::Qp& qp, const Offer& offer);
// Moves the QP to ERR, which flushes it, and waits for the peer's answer. On InfiniBand the peer's
// QP stays as it is until that end calls this too.
verbs::Errno disconnect(Manager& manager, const Connection& connection, verbs::Qp& qp);

// ECONNREFUSED if it was rejected, and ETIMEDOUT if the peer never answered.
verbs::Errno outcome(const Connection& connection);

}  // namespace hcasim::cm
