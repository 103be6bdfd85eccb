#include "driver_shim/checker/card_side/send_ring.h"

#include "models/hca/engine.h"
#include "models/hca/key_rules.h"
#include "models/host/pcie.h"
#include "models/mlx4/layouts/contexts.h"

namespace hcasim::mlx4::inspection {

SendRingView::SendRingView(hca::Engine& engine, const hca::QpContext& context)
    : engine_{&engine}, ring_{context.send_ring}, format_{context.service, context.raw_headers} {}

std::optional<RawBytes> SendRingView::read(std::uint32_t counter) const {
  std::optional<RawBytes> slot;
  if (const std::optional<host::BusAddress> address = locate(ring_.offset_of(counter))) {
    slot.emplace(ring_.stride, boost::container::default_init);
    engine_->pcie().memory().read(*address, {slot->data(), slot->size()});
  }
  return slot;
}

std::optional<host::BusAddress> SendRingView::locate(std::uint64_t offset) const {
  const hca::PageList& pages = ring_.pages;
  if (!hca::has_usable_page_size(pages)) return std::nullopt;
  const std::uint64_t page_bytes = std::uint64_t{1} << pages.page_shift;
  const std::uint64_t place = pages.first_byte_offset + offset;
  if (place % page_bytes + ring_.stride > page_bytes) return std::nullopt;

  const hca::Formats& formats = engine_->formats();
  const auto home = formats.locate_translation(pages.first_translation + place / page_bytes);
  if (!home) return std::nullopt;
  std::array<std::uint8_t, hca::Formats::translation_bytes> entry{};
  engine_->pcie().memory().read(*home, entry);
  const std::optional<host::BusAddress> page = formats.decode_translation(entry);
  if (!page) return std::nullopt;
  return *page + place % page_bytes;
}

// Linux gives an XRC target a ring that it never prepares or uses.
const hca::QpContext* sending_context(const hca::Engine& engine, hca::Qpn qpn) {
  const hca::QpContext* context = engine.context_of(qpn);
  if (context == nullptr || (raw(qpn) & xrc_target_bit) != 0) return nullptr;
  const hca::Ring& ring = context->send_ring;
  return ring.entries != 0 && ring.stride >= ControlSegment::size ? context : nullptr;
}

}  // namespace hcasim::mlx4::inspection
