#pragma once

#include <cstdint>

#include "driver_shim/verbs/context.h"
#include "models/host/host.h"
#include "models/mlx4/layouts/registers.h"
#include "models/mlx4/layouts/wqe.h"

namespace hcasim::mlx4::provider {

// A context's UAR and BlueFlame pages. Each store costs the calling thread its CPU time first.
class Doorbells {
 public:
  explicit Doorbells(const verbs::Context& owner)
      : owner_{owner}, host_{owner.host()}, context_{owner.info()} {}

  void ring(hca::Qpn qpn) {
    SendDoorbell doorbell;
    doorbell.set<SendDoorbell::qpn>(qpn);
    store(doorbell);
  }

  void arm(const CqDoorbell& doorbell) { store(doorbell); }

  std::uint32_t blueflame_bytes() const { return context_.blueflame_register_bytes / 2; }

  // Write combining makes one burst of the stores.
  void push(ConstBytes chunks) {
    const auto count = static_cast<std::int64_t>(chunks.size() / wqe_chunk_bytes);
    host_.spend(host::CpuTask::doorbell, host_.cpu().blueflame_chunk * count);
    host_.pcie().mmio_write(uar_bar, context_.blueflame_page + blueflame_offset_, chunks);
    owner_.report_doorbell(verbs::DoorbellPage::blueflame, blueflame_offset_, chunks);
    blueflame_offset_ ^= blueflame_bytes();
  }

 private:
  template <typename Doorbell>
  void store(const Doorbell& doorbell) {
    host_.spend(host::CpuTask::doorbell, host_.cpu().doorbell);
    host_.pcie().mmio_write(uar_bar, context_.uar_page + Doorbell::offset, doorbell.bytes);
    owner_.report_doorbell(verbs::DoorbellPage::uar, Doorbell::offset, doorbell.bytes);
  }

  const verbs::Context& owner_;
  host::Host& host_;
  verbs::ContextInfo context_;
  std::uint32_t blueflame_offset_ = 0;
};

}  // namespace hcasim::mlx4::provider
