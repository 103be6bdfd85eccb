#pragma once

#include "driver_shim/mlx4/provider/doorbells.h"
#include "driver_shim/verbs/context.h"
#include "driver_shim/verbs/dma_watcher.h"

namespace hcasim::mlx4::provider {

class Cq;
class Qp;
class Srq;

// The provider for ConnectX-3. It writes what libmlx4 writes, and for fast registration and QP1,
// what Linux does.
class Context final : public verbs::Context {
 public:
  Context(verbs::Driver& driver, host::Host& host, verbs::DmaWatcher& watcher)
      : verbs::Context{driver, host}, watcher_{watcher}, doorbells_{*this} {}

  verbs::DmaWatcher& watcher() const { return watcher_; }
  Doorbells& doorbells() { return doorbells_; }
  Cq& cq(hca::Cqn cqn) const;
  Srq* srq(hca::Srqn srqn) const;
  Qp* qp(hca::Qpn qpn) const;

 private:
  verbs::Result<std::unique_ptr<verbs::Cq>> make_cq(std::uint32_t capacity,
                                                    verbs::Timestamps timestamps) override;
  verbs::Result<std::unique_ptr<verbs::Srq>> make_srq(const verbs::SrqConfig& config) override;
  verbs::Result<std::unique_ptr<verbs::Qp>> make_qp(const verbs::QpConfig& config) override;
  void write_page_list(const verbs::PageList& list,
                       std::span<const host::BusAddress> pages) override;

  host::VirtualAddress allocate_receive_record();

  verbs::DmaWatcher& watcher_;
  Doorbells doorbells_;
};

}  // namespace hcasim::mlx4::provider
