#include "driver_shim/checker/card_side/post_watch.h"

#include "models/hca/engine.h"
#include "models/host/pcie.h"

namespace hcasim::mlx4::inspection {
namespace {

// A BlueFlame copy has named its QP by the end of this byte.
constexpr std::uint32_t last_header_byte = 7;

hca::Qpn qp_of(const Push& push) { return push.control().get<ControlSegment::blueflame_qpn>(); }

}  // namespace

PostWatch::PostWatch(hca::Engine& engine) : engine_{engine} {
  engine.pcie().stored().attach([this](const host::MmioWrite& store) { on_store(store); });
  engine.probes().qp_state_changed.attach([this](const hca::QpStateChanged& change) {
    if (change.to == hca::QpState::reset) on_reset(change.qpn);
  });
}

void PostWatch::on_store(const host::MmioWrite& store) {
  if (store.bar != uar_bar || store.offset >= uar_bar_bytes) return;
  const hca::DoorbellPage page{
      static_cast<std::uint32_t>(store.offset % uar_area_bytes / uar_page_bytes)};
  const auto offset = static_cast<std::uint32_t>(store.offset % uar_page_bytes);
  if (store.offset >= uar_area_bytes) {
    on_blueflame_store(page, offset, store.data());
  } else if (offset == SendDoorbell::offset && store.size == SendDoorbell::size) {
    announce(SendDoorbell::from(store.data()).get<SendDoorbell::qpn>(), page, false);
  }
}

void PostWatch::on_blueflame_store(hca::DoorbellPage page, std::uint32_t offset, ConstBytes bytes) {
  const std::uint32_t buffer = offset / blueflame_buffer_bytes;
  const std::uint32_t position = offset % blueflame_buffer_bytes;
  Push& push = open_pushes_.try_emplace(page, buffer, false).first->second;
  if (push.buffer() != buffer || (position == 0 && push.is_complete())) {
    pushed_.emit(std::exchange(push, Push{buffer, false}));
  }
  push.add(position, bytes);
  if (position <= last_header_byte && last_header_byte < position + bytes.size()) {
    announce(qp_of(push), page, true);
  }
  if (!push.is_complete() || push.bytes().size() % wqe_chunk_bytes != 0) return;
  pushed_.emit(push);
  open_pushes_.erase(page);
}

// A program that is killed may leave half a copy, which breaks no rule.
void PostWatch::on_reset(hca::Qpn qpn) {
  heads_.erase(qpn);
  std::erase_if(open_pushes_, [qpn](const auto& open) { return qp_of(open.second) == qpn; });
}

void PostWatch::announce(hca::Qpn qpn, hca::DoorbellPage page, bool blueflame) {
  const hca::QpContext* context = sending_context(engine_, qpn);
  if (context == nullptr) return;
  const SendRingView ring{engine_, *context};
  std::uint32_t& head = heads_[qpn];
  SeenPost post{qpn, page, blueflame, ring.format(), head};
  for (; post.slots.size() < ring.entries(); ++head) {
    std::optional<RawBytes> slot = ring.read(head);
    if (!slot || !is_handed_over(view(*slot), head, ring.entries())) break;
    post.slots.push_back(std::move(*slot));
  }
  posted_.emit(post);
}

}  // namespace hcasim::mlx4::inspection
