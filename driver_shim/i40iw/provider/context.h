#pragma once

#include "driver_shim/i40iw/driver/driver.h"
#include "driver_shim/verbs/context.h"
#include "driver_shim/verbs/dma_watcher.h"
#include "models/i40iw/layouts/registers.h"

namespace hcasim::i40iw::provider {

class Cq;
class Qp;

// The provider for the X722. It writes what libirdma writes, and for fast registration and
// read-with-invalidate, what Linux does.
class Context final : public verbs::Context {
 public:
  Context(driver::Driver& driver, host::Host& host, verbs::DmaWatcher& watcher)
      : verbs::Context{driver, host}, kernel_{driver}, watcher_{watcher} {}

  driver::Driver& kernel() const { return kernel_; }
  verbs::DmaWatcher& watcher() const { return watcher_; }
  Cq& cq(hca::Cqn cqn) const;
  Qp* qp(hca::Qpn qpn) const;

  // The store costs the calling thread its CPU time first.
  template <typename Doorbell>
  void ring(const Doorbell& doorbell) {
    host().spend(host::CpuTask::doorbell, cpu().doorbell);
    host().pcie().mmio_write(register_bar, Doorbell::offset, doorbell.bytes);
    report_doorbell(verbs::DoorbellPage::uar, Doorbell::offset % host::page_size, doorbell.bytes);
  }

  // Moves the pages of a registration to the PBL that its region owns.
  driver::Pbl place_pages(const verbs::FastRegistration& registration);

 private:
  verbs::Result<std::unique_ptr<verbs::Cq>> make_cq(std::uint32_t capacity,
                                                    verbs::Timestamps timestamps) override;
  verbs::Result<std::unique_ptr<verbs::Qp>> make_qp(const verbs::QpConfig& config) override;
  void write_page_list(const verbs::PageList& list,
                       std::span<const host::BusAddress> pages) override;

  driver::Driver& kernel_;
  verbs::DmaWatcher& watcher_;
};

}  // namespace hcasim::i40iw::provider
