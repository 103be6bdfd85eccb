#pragma once

#include "driver_shim/verbs/context.h"
#include "driver_shim/verbs/dma_watcher.h"
#include "models/mthca/chip.h"
#include "models/mthca/layouts/doorbells.h"
#include "models/presets/parameters.h"

namespace hcasim::mthca::provider {

using presets::ReceiveLinking;
using verbs::Errno;
using verbs::Result;

class Cq;
class Qp;
class Srq;

// The provider for InfiniHost. It writes what libmthca writes.
class Context final : public verbs::Context {
 public:
  Context(verbs::Driver& driver, host::Host& host, verbs::DmaWatcher& watcher, Chip chip,
          ReceiveLinking linking)
      : verbs::Context{driver, host}, watcher_{watcher}, chip_{chip}, linking_{linking} {}

  bool is_tavor() const { return chip_ == Chip::tavor; }
  // libmthca always linked Arbel's receives in time.
  bool links_late() const { return is_tavor() && linking_ == ReceiveLinking::late; }
  verbs::DmaWatcher& watcher() const { return watcher_; }
  Cq& cq(hca::Cqn cqn) const;
  Srq* srq(hca::Srqn srqn) const;
  Qp* qp(hca::Qpn qpn) const;

  // Costs the calling thread its CPU time first.
  template <typename Doorbell>
  void ring(const Doorbell& doorbell) {
    host().spend(host::CpuTask::doorbell, cpu().doorbell);
    host().pcie().mmio_write(uar_bar, info().uar_page + Doorbell::offset, doorbell.bytes);
    report_doorbell(verbs::DoorbellPage::uar, Doorbell::offset, doorbell.bytes);
  }

  host::VirtualAddress allocate_record();
  // Tavor has no records, and these do nothing there.
  void write_record(host::VirtualAddress address, RecordType type, std::uint32_t number,
                    std::uint32_t counter, DoorbellRecord rest = {}) const;

 private:
  Result<std::unique_ptr<verbs::Cq>> make_cq(std::uint32_t capacity,
                                             verbs::Timestamps timestamps) override;
  Result<std::unique_ptr<verbs::Srq>> make_srq(const verbs::SrqConfig& config) override;
  Result<std::unique_ptr<verbs::Qp>> make_qp(const verbs::QpConfig& config) override;
  void write_page_list(const verbs::PageList& list,
                       std::span<const host::BusAddress> pages) override;

  verbs::DmaWatcher& watcher_;
  Chip chip_;
  ReceiveLinking linking_;
};

}  // namespace hcasim::mthca::provider
