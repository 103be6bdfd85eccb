#include "driver_shim/hosting/uverbs/events.h"

#include <rdma/ib_user_verbs.h>

#include "driver_shim/hosting/plain_bytes.h"

namespace hcasim::hosting::uverbs {
namespace {

struct EventCode {
  std::uint32_t number;            // in enum ibv_event_type
  std::optional<Events::Kind> of;  // or of a port, or the card
};

EventCode code_of(verbs::EventType type) {
  using enum verbs::EventType;
  using enum Events::Kind;
  switch (type) {
    case cq_err: return {0, cq};
    case qp_fatal: return {1, qp};
    case qp_req_err: return {2, qp};
    case qp_access_err: return {3, qp};
    case comm_est: return {4, qp};
    case sq_drained: return {5, qp};
    case device_fatal: return {8};
    case port_active: return {9};
    case port_err: return {10};
    case srq_err: return {14, srq};
    case srq_limit_reached: return {15, srq};
    case qp_last_wqe_reached: return {16, qp};
  }
  return {};
}

std::uint32_t number_in(const verbs::AsyncEvent& event, Events::Kind kind) {
  if (kind == Events::Kind::cq) return raw(event.cqn);
  return kind == Events::Kind::srq ? raw(event.srqn) : raw(event.qpn);
}

// Both kinds of record begin with the object's name.
std::uint32_t count_read(EventDescriptor* descriptor, std::uint64_t user_handle,
                         std::uint32_t sent) {
  if (sent == 0) return 0;
  const std::size_t unread = descriptor->take_back(
      [&](ConstBytes record) { return from_bytes<std::uint64_t>(record) == user_handle; });
  return unread < sent ? sent - static_cast<std::uint32_t>(unread) : 0;
}

}  // namespace

void Events::close() {
  watches_.clear();
  async_.reset();
}

void Events::add_channel(const std::shared_ptr<EventDescriptor>& channel) {
  std::erase_if(channels_, [](const auto& known) { return known.expired(); });
  channels_.insert(channel);
}

void Events::watch(Source source, std::uint64_t user_handle,
                   std::shared_ptr<EventDescriptor> channel) {
  watches_[source] = {user_handle, std::move(channel)};
}

Events::Counts Events::forget(Source source) {
  const Watch watch = std::move(watches_.extract(source).mapped());
  return {count_read(watch.channel.get(), watch.user_handle, watch.sent.completions),
          count_read(async_.get(), watch.user_handle, watch.sent.async)};
}

template <typename Action>
void Events::for_each(Kind kind, std::uint32_t number, Action action) {
  const auto end = watches_.upper_bound({kind, number, UINT32_MAX});
  for (auto it = watches_.lower_bound({kind, number, 0}); it != end; ++it) action(it->second);
}

void Events::on_completion_event(verbs::Cqn cqn) {
  for_each(Kind::cq, raw(cqn), [](Watch& watch) {
    if (!watch.channel) return;
    watch.channel->push(bytes_of(ib_uverbs_comp_event_desc{watch.user_handle}));
    ++watch.sent.completions;
  });
}

void Events::on_async_event(const verbs::AsyncEvent& event) {
  if (!async_) return;
  const EventCode code = code_of(event.type);
  if (!code.of) return async_->push(bytes_of(ib_uverbs_async_event_desc{event.port, code.number}));
  for_each(*code.of, number_in(event, *code.of), [&](Watch& watch) {
    async_->push(bytes_of(ib_uverbs_async_event_desc{watch.user_handle, code.number}));
    ++watch.sent.async;
  });
}

}  // namespace hcasim::hosting::uverbs
