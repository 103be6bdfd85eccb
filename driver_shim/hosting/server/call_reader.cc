#include "driver_shim/hosting/server/call_reader.h"

#include <fmt/format.h>

#include "driver_shim/hosting/plain_bytes.h"
#include "driver_shim/hosting/tap/context.h"
#include "models/host/pages.h"

namespace hcasim::hosting {
namespace {

using protocol::ProviderCall;
using protocol::ProviderVerb;

std::string_view function_name(ProviderVerb verb) {
  switch (verb) {
    using enum ProviderVerb;
    case post_send: return "ibv_post_send";
    case post_recv: return "ibv_post_recv";
    case post_srq_recv: return "ibv_post_srq_recv";
    case bind_mw: return "ibv_bind_mw";
    case poll_cq: return "ibv_poll_cq";
    case start_poll: return "ibv_start_poll";
    case next_poll: return "ibv_next_poll";
    case end_poll: return "ibv_end_poll";
    case req_notify_cq: return "ibv_req_notify_cq";
    case create_cq: return "ibv_create_cq";
    case resize_cq: return "ibv_resize_cq";
    case destroy_cq: return "ibv_destroy_cq";
    case create_srq: return "ibv_create_srq";
    case destroy_srq: return "ibv_destroy_srq";
    case create_qp: return "ibv_create_qp";
    case reset_qp: return "ibv_modify_qp";
    case destroy_qp: return "ibv_destroy_qp";
    case create_ah: return "ibv_create_ah";
    case destroy_ah: return "ibv_destroy_ah";
    default: return {};
  }
}

std::uint32_t offset_in_register_page(const OpenDevice::Place& place) {
  return static_cast<std::uint32_t>(place.bar_offset % host::page_size);
}

std::optional<verbs::Step> step_of(const protocol::Step& seen, const OpenDevice& file) {
  using Kind = verbs::Step::Kind;
  if (seen.length > seen.bytes.size()) return std::nullopt;
  verbs::Step step{.length = seen.length, .address = seen.address, .bytes = seen.bytes};
  switch (seen.kind) {
    using enum protocol::StepKind;
    case store: step.kind = Kind::store; return step;
    case load: step.kind = Kind::load; return step;
    case to_device_barrier: step.kind = Kind::to_device_barrier; return step;
    case from_device_barrier: step.kind = Kind::from_device_barrier; return step;
    case write_combining_start: step.kind = Kind::write_combining_start; return step;
    case write_combining_flush: step.kind = Kind::write_combining_flush; return step;
    case mmio_store: break;
  }
  const std::optional<OpenDevice::Place> place = file.place_of(seen.address, seen.length);
  if (!place) return std::nullopt;
  step.kind = place->window->write_combining ? Kind::blueflame_store : Kind::uar_store;
  step.address = offset_in_register_page(*place);
  return step;
}

}  // namespace

void CallReader::on_request(const RequestMessage& request) {
  call_address_ = request.header.call;
  if (request.header.operation != protocol::Operation::store) return;
  const ConstBytes stores{request.payload};
  if (request.header.value >= stores.size() / sizeof(protocol::Store)) return;
  if (const std::optional<ProviderCall> call = read_call()) begin(*call);
  show_stores(stores.subspan(request.header.value * sizeof(protocol::Store)));
}

ReplyMessage CallReader::on_report(const RequestMessage& request) {
  call_address_ = request.header.call;
  const std::optional<ProviderCall> call = read_call();
  if (call) begin(*call);
  has_begun_ = false;
  show_stores(request.payload);
  tap::Context* const tap = call ? tap_of(call->file) : nullptr;
  if (!call || tap == nullptr) return {};
  const std::optional<protocol::QueueMemory> memory = tap->ended(*call, read_steps(*call));
  if (!memory) return {};
  const ConstBytes bytes = bytes_of(*memory);
  return {{.address = request.header.offset}, {bytes.begin(), bytes.end()}};
}

// The memory of a thread that has ended may belong to another by now.
std::optional<std::string> CallReader::describe_call(pid_t thread) const {
  const std::optional<ProviderCall> call = read_call();
  if (!call || static_cast<pid_t>(call->thread) != thread) return std::nullopt;
  return fmt::format("the provider's {}, called from {}", function_name(call->verb),
                     call->caller.data());
}

std::optional<ProviderCall> CallReader::read_call() const {
  std::optional<ProviderCall> call = process_.memory().object<ProviderCall>(call_address_);
  if (!call || function_name(call->verb).empty()) return std::nullopt;
  call->caller.back() = '\0';
  return call;
}

tap::Context* CallReader::tap_of(protocol::FileId file) const {
  const std::shared_ptr<OpenDevice> device = files_.device({file.device, file.inode});
  return device && device->file() ? device->file()->tap(process_) : nullptr;
}

void CallReader::begin(const ProviderCall& call) {
  const bool is_post = call.verb >= ProviderVerb::post_send && call.verb <= ProviderVerb::bind_mw;
  if (!is_post || std::exchange(has_begun_, true)) return;
  if (tap::Context* const tap = tap_of(call.file)) tap->began(call);
}

void CallReader::show_stores(ConstBytes stores) const {
  for (; stores.size() >= sizeof(protocol::Store);
       stores = stores.subspan(sizeof(protocol::Store))) {
    const auto store = from_bytes<protocol::Store>(stores);
    tap::Context* const tap = tap_of(store.file);
    if (tap == nullptr || store.size > sizeof store.value) continue;
    const auto place =
        files_.device({store.file.device, store.file.inode})->place_of(store.offset, store.size);
    if (!place) continue;
    const bool combines = place->window->write_combining;
    tap->doorbell(combines ? verbs::DoorbellPage::blueflame : verbs::DoorbellPage::uar,
                  offset_in_register_page(*place), bytes_of(store.value).first(store.size));
  }
}

std::vector<verbs::Step> CallReader::read_steps(const ProviderCall& call) const {
  const std::shared_ptr<OpenDevice> file = files_.device({call.file.device, call.file.inode});
  const std::uint32_t count = std::min(call.trace.count, protocol::max_steps);
  std::vector<verbs::Step> steps;
  for (const auto& seen : process_.memory().array<protocol::Step>(call.trace.steps, count)) {
    if (const std::optional<verbs::Step> step = step_of(seen, *file)) steps.push_back(*step);
  }
  return steps;
}

}  // namespace hcasim::hosting
