#pragma once

#include <vector>

#include "fabric/iwarp/fpdu.h"
#include "fabric/iwarp/segment.h"
#include "fabric/network.h"
#include "models/hca/engine.h"
#include "models/hca/iwarp/connections.h"
#include "models/host/pcie.h"

// Two engines on Ethernet, with no front end: descriptors stay typed, and only payload is in
// memory.
namespace hcasim::hca::iwarp {

using Data = std::vector<std::uint8_t>;
using Kinds = std::vector<ConnectionEvent::Kind>;
using Statuses = std::vector<Status>;

inline constexpr Qpn test_qpn{5};
inline constexpr std::uint16_t test_port = 7471;
inline constexpr Access all_rights =
    Access::local_write | Access::remote_write | Access::remote_read;

// A card with one QP in INIT, and its host.
class RigNode final : private Formats, private host::Memory {
 public:
  RigNode(sim::Simulation& simulation, fabric::Port& port, const Config& tcp);

  Connections& connections() { return *engine.connections(); }
  QpState state() const { return engine.query_qp(test_qpn).state; }
  // Ends any connection, and leaves the QP in INIT.
  void renew_qp(Qpn qpn = test_qpn);

  // Each region starts with a pattern of its own.
  Sge make_region(std::uint32_t length, Access access = all_rights, Pd pd = {});
  Data bytes_of(const Sge& range) const;
  void post_send(SendWqe wqe);
  void post_receive(const Sge& buffer) { receive_queue_.push_back(buffer); }

  Statuses send_statuses() const;
  Statuses receive_statuses() const;
  Kinds heard() const;

  Lid lid;
  host::Pcie pcie;
  Engine engine;
  std::vector<ConnectionEvent> connection_events;
  mutable std::vector<Completion> sends;
  mutable std::vector<Completion> receives;
  mutable std::vector<AsyncEvent> events;

 private:
  void read(host::BusAddress address, Bytes into) override;
  void write(host::BusAddress address, ConstBytes from) override;

  std::uint32_t key_index(Key key) const override { return raw(key) >> 8; }
  std::optional<Extent> locate_qp_context(Qpn /*qpn*/) const override { return Extent{{}, 64}; }
  std::optional<Extent> locate_key(std::uint32_t /*index*/) const override {
    return Extent{{}, 64};
  }
  std::optional<host::BusAddress> locate_translation(std::uint64_t /*index*/) const override {
    return std::nullopt;
  }
  std::optional<host::BusAddress> decode_translation(ConstBytes /*bytes*/) const override {
    return std::nullopt;
  }
  SlotState decode_send(const QpContext& qp, const SendPlace& place, ConstBytes bytes,
                        sim::BufferPool& buffers, SendWqe& wqe) const override;
  ReceiveWqe decode_receive(const ReceiveQueueContext& queue, const ReceivePlace& place,
                            ConstBytes bytes) const override;
  void encode_completion(const CqContext& cq, std::uint32_t counter, const Completion& completion,
                         Bytes slot) const override;
  void encode_event(const EqContext& eq, std::uint32_t counter, const Event& event,
                    Bytes slot) const override;

  sim::Simulation& simulation_;
  Data memory_;
  std::uint32_t regions_ = 0;
  std::vector<SendWqe> send_queue_;
  std::vector<Sge> receive_queue_;
};

struct Frame {
  Time time;
  fabric::iwarp::Segment header;
  std::optional<fabric::iwarp::Fpdu> fpdu;
  std::uint32_t stream_size;
};

struct RigOptions {
  sim::Scheduler::Mode mode = sim::Scheduler::Mode::skip_idle_cycles;
  std::uint64_t seed = 1;
  std::uint32_t window_bytes = 256 * KiB;
  Time retransmit_timeout = std::chrono::milliseconds{1};
  std::uint32_t retransmit_limit = 10;
};

struct Rig {
  explicit Rig(const RigOptions& options = {});

  void run_for(Time time) { simulation.scheduler.run_until(simulation.now() + time); }
  // Until only timers remain.
  void settle() { simulation.scheduler.settle(); }
  // For as long as any retransmission could take.
  void run_out() { run_for(std::chrono::seconds{5}); }
  void arm(const std::vector<fabric::Fault>& faults) { network.arm_faults(faults); }

  // `a` connects, and `b` listens.
  ConnectionId request(const Offer& offer = {.ird = 4, .ord = 4});
  void accept(const Offer& offer = {.ird = 4, .ord = 4});
  // Both of those. The frames that they take are forgotten.
  ConnectionId connect(const Offer& at_a = {.ird = 4, .ord = 4},
                       const Offer& at_b = {.ird = 4, .ord = 4});

  std::vector<fabric::iwarp::Fpdu> fpdus(fabric::iwarp::Message message) const;

  sim::Simulation simulation;
  fabric::Network network;
  RigNode a;
  RigNode b;
  std::vector<Frame> frames;
};

inline SendWqe send_of(const Sge& source) { return {.opcode = Opcode::send, .sges = {source}}; }
inline SendWqe send_with_inv_of(const Sge& source, Key key) {
  return {.opcode = Opcode::send_with_inv, .invalidate = key, .sges = {source}};
}
inline SendWqe rdma(Opcode opcode, const Sge& local, const Sge& remote) {
  return {.opcode = opcode,
          .remote_address = remote.address,
          .remote_key = remote.key,
          .sges = {local}};
}

}  // namespace hcasim::hca::iwarp
