#pragma once

#include <optional>
#include <vector>

#include "driver_shim/mthca/device.h"
#include "driver_shim/mthca/provider/cq.h"
#include "driver_shim/mthca/provider/qp.h"
#include "driver_shim/mthca/provider/srq.h"
#include "tests/models/mlx4/words.h"
#include "tests/support/bench.h"

// These tests spell structures as big-endian words, worked out from libmthca's and Linux's.
namespace hcasim::mthca::test {

using mlx4::test::bytes_of;
using mlx4::test::Words;
using mlx4::test::words_of;
using presets::ReceiveLinking;

// A QP, and the one that it is connected to on the same card.
struct Loop {
  provider::Cq& send_cq;
  provider::Qp& sender;
  provider::Cq& receive_cq;
  provider::Qp& receiver;
};

// One booted card, with a record of the stores to its UARs. Whatever blocks goes inside run().
class Rig final : private host::PciFunction {
 public:
  explicit Rig(Chip chip, ReceiveLinking linking = ReceiveLinking::prelinked);

  void run(const hcasim::test::Bench::Body& body) { bench_.run(body); }
  verbs::Context& context() const { return *context_; }
  hca::Engine& engine() { return card_.engine(); }
  host::Host& host() { return host_; }

  provider::Cq& make_cq(std::uint32_t capacity = 2047) const;
  provider::Qp& make_qp(verbs::Cq& cq, verbs::QpConfig config = {}) const;
  provider::Srq& make_srq(std::uint32_t capacity) const;
  Loop make_loop(const verbs::QpConfig& config = {}) const;

  Words read(host::VirtualAddress address, std::size_t length) const;
  // Waits for things to settle, then gives each doorbell since the last call: offset, high, low.
  std::vector<Words> doorbells();

 private:
  void on_write(const host::MmioWrite& write) override;
  void on_read(std::uint32_t bar, std::uint64_t offset, Bytes into) override;

  hcasim::test::Bench bench_{{.boot = false}};  // only for its simulation
  presets::NodeConfig config_;
  fabric::Network network_;
  host::Host host_;
  Card card_;
  std::optional<Device> device_;
  verbs::Context* context_ = nullptr;
  std::vector<Words> doorbells_;
};

// Lets the card finish whatever it can.
void settle();
// The IDs of the completions that a CQ has once things have settled, which must have that status.
std::vector<std::uint64_t> drain(verbs::Cq& cq, hca::Status status = hca::Status::success);

}  // namespace hcasim::mthca::test
