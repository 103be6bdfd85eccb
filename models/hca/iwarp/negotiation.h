#pragma once

#include "models/hca/iwarp/stack.h"

namespace hcasim::hca::iwarp {

// The driver's calls, and MPA's request and reply.
class Negotiation final : public Connections {
 public:
  explicit Negotiation(Stack& stack) : stack_{stack}, core_{stack.core} {}

  void set_handler(std::function<void(const ConnectionEvent&)> handler) override;
  bool listen(std::uint16_t port) override;
  void stop_listening(std::uint16_t port) override;
  std::optional<ConnectionId> connect(Qpn qpn, std::uint16_t local_port, Endpoint remote,
                                      const Offer& offer) override;
  bool accept(ConnectionId id, Qpn qpn, const Offer& offer) override;
  bool reject(ConnectionId id, ConstBytes private_data) override;
  void close(ConnectionId id) override;
  void abort(ConnectionId id) override;
  sim::Probe<Terminated>& terminations() override { return stack_.terminations; }

  // For the receive stage. TCP's handshake is done:
  void send_request(Connection& connection);
  // The stream has brought something before the connection could carry FPDUs:
  void on_start_frame(Connection& connection, const fabric::Packet& packet);

 private:
  // Each is null unless it is fit for the purpose.
  QueuePair* unconnected_qp(Qpn qpn);
  Connection* waiting_request(ConnectionId id);

  std::uint16_t pick_port(Endpoint remote);
  void establish(Connection& connection, Phase phase);
  void send_ready_message(Connection& connection);

  Stack& stack_;
  Core& core_;
  std::uint16_t ports_picked_ = 0;
};

}  // namespace hcasim::hca::iwarp
