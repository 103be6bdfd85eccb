#include "scenarios/engine/traffic/requester.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <utility>

#include "driver_shim/verbs/device.h"
#include "scenarios/engine/system.h"

namespace hcasim::scenarios::traffic {
namespace {

// The most completions that a thread takes before it posts again.
constexpr int poll_batch = 16;
constexpr std::uint64_t first_requester_stream = std::uint64_t{0x7265'7175} << 32;

verbs::Opcode opcode_of(TrafficOperation operation) {
  if (operation == TrafficOperation::write) return verbs::Opcode::rdma_write;
  if (operation == TrafficOperation::read) return verbs::Opcode::rdma_read;
  return operation == TrafficOperation::send ? verbs::Opcode::send : verbs::Opcode::fetch_add;
}

}  // namespace

Requester::Requester(System& system, const TrafficSettings& settings, Meter& meter,
                     const Share& share)
    : system_{system},
      settings_{settings},
      meter_{meter},
      share_{share},
      window_{static_cast<std::uint32_t>(
          std::min<std::uint64_t>(settings.window, share.flows * settings.depth))},
      stride_{stride_for(settings.size)},
      sources_{source_count(settings)},
      random_{system.scenario().seed,
              first_requester_stream + (std::uint64_t{raw(share.node)} << 16) + share.thread},
      context_{system.node(share.node).device().open_context()},
      cq_{context_.create_cq(window_)} {
  prepare_buffers();
}

bool Requester::fetches() const { return hca::is_read_or_atomic(opcode_of(settings_.operation)); }

void Requester::prepare_buffers() {
  if (fetches()) {
    // On iWARP, the data of a read arrives as a write does.
    buffers_ = context_.make_region(window_ * stride_,
                                    verbs::Access::local_write | verbs::Access::remote_write);
    for (std::uint32_t sink = window_; sink > 0; --sink) free_sinks_.push_back(sink - 1);
    return;
  }
  buffers_ = context_.make_region(sources_ * stride_, verbs::Access::none);
  for (std::uint32_t source = 0; source < sources_; ++source) {
    store(context_.memory(), buffers_.address + source * stride_,
          source_content(settings_, share_.node, source));
  }
}

Flow& Requester::add_flow(Responder& responder) {
  verbs::Qp& qp =
      context_.create_qp({.service = service_of(settings_.transport),
                          .send_cq = &cq_,
                          .capacity = {.send_requests = std::min(settings_.depth, window_),
                                       .receive_requests = 1,
                                       .send_sges = 1,
                                       .inline_bytes = settings_.inline_data ? settings_.size : 0},
                          .qkey = datagram_qkey});
  flows_.push_back({.requester = *this,
                    .responder = responder,
                    .qp = qp,
                    .number = static_cast<std::uint32_t>(flows_.size())});
  note_room(flows_.back());
  return flows_.back();
}

void Requester::grant_credit(Flow& flow) {
  ++flow.credits;
  if (flow.is_ready) return;
  note_room(flow);
  if (flow.is_ready) context_.activity().notify();
}

void Requester::run() {
  while (completed_ < share_.messages) {
    while (can_post()) post_burst(take_ready_flow());
    context_.activity().wait_for("a completion",
                                 [this] { return can_post() || cq_.has_completion(); });
    for (int taken = 0; taken < poll_batch && cq_.has_completion(); ++taken) {
      complete(cq_.poll().value());
    }
  }
}

bool Requester::can_post() const {
  return posted_ < share_.messages && posted_ - completed_ + settings_.burst() <= window_ &&
         !ready_.empty();
}

void Requester::note_room(Flow& flow) {
  if (flow.is_ready || flow.in_flight.size() + settings_.burst() > settings_.depth) return;
  if (settings_.operation == TrafficOperation::send && flow.credits < settings_.burst()) return;
  flow.is_ready = true;
  ready_.push(&flow);
}

Flow& Requester::take_ready_flow() {
  if (settings_.qp_choice == QpChoice::random) {
    std::swap(ready_.front(), ready_[random_.below(ready_.size())]);
  }
  Flow& flow = *ready_.front();
  ready_.pop();
  return flow;
}

// The last of a burst is signalled, so the window never fills with requests that will not be.
void Requester::post_burst(Flow& flow) {
  const std::uint64_t count = std::min<std::uint64_t>(settings_.burst(), share_.messages - posted_);
  for (std::uint64_t nth = 1; nth <= count; ++nth) {
    add_request(flow, nth % settings_.signal_every == 0 || nth == count);
    if (list_.size() < settings_.post_list && nth < count) continue;
    verbs::require(flow.qp.post_sends(list_), "post a send request");
    list_.clear();
  }
  flow.is_ready = false;
  note_room(flow);
}

void Requester::add_request(Flow& flow, bool signaled) {
  verbs::SendRequest& request = list_.emplace_back();
  request.id = flow.number;
  request.opcode = opcode_of(settings_.operation);
  request.swap_or_add = 1;
  request.signaled = signaled;
  request.inline_data = settings_.inline_data;

  Responder::Place place;
  std::uint32_t buffer = 0;
  if (settings_.operation == TrafficOperation::send) {
    --flow.credits;
    buffer = static_cast<std::uint32_t>(flow.posted % sources_);
    request.destination = {{flow.responder.node().lid()}, flow.peer, datagram_qkey};
  } else {
    place = flow.responder.draw_place(random_);
    request.remote = place.remote;
    buffer = fetches() ? free_sinks_.back() : flow.responder.source_for(place.slot);
    if (fetches()) free_sinks_.pop_back();
  }
  if (settings_.size > 0) request.local.push_back(buffers_.sge(buffer * stride_, settings_.size));

  flow.in_flight.push({sim::now(), place.slot, buffer, signaled});
  ++flow.posted;
  ++posted_;
}

// A completion also stands for the unsignalled requests before it.
void Requester::complete(const verbs::Completion& completion) {
  Flow& flow = flows_.at(completion.id);
  if (completion.status != verbs::Status::success) {
    throw Failure{fmt::format("on {}, a request to {} has status {}{}", system_.node(node()).name(),
                              flow.responder.node().name(), sim::name_of(completion.status),
                              as_details(system_.key_historian().explain()))};
  }
  for (bool signaled = false; !signaled; flow.in_flight.pop()) {
    const Flow::Request& request = flow.in_flight.front();
    if (fetches()) take_fetched(flow, request);
    meter_.count_completion(request.posted_at);
    ++completed_;
    signaled = request.signaled;
  }
  note_room(flow);
}

void Requester::take_fetched(Flow& flow, const Flow::Request& request) {
  const host::VirtualAddress sink = buffers_.address + request.sink * stride_;
  if (settings_.operation == TrafficOperation::atomic) {
    std::array<std::uint8_t, sizeof(std::uint64_t)> word{};
    context_.memory().read(sink, word);
    flow.responder.count_atomic(request.slot, boost::endian::load_little_u64(word.data()));
  } else if (const auto wrong = first_wrong_byte(context_.memory(), sink,
                                                 flow.responder.content_of(request.slot))) {
    throw Failure{fmt::format("the data that {} read from {} is wrong from byte {} of a message",
                              system_.node(node()).name(), flow.responder.node().name(), *wrong)};
  }
  // Or stale data could pass for the next request's.
  context_.memory().fill(sink, settings_.size, 0);
  free_sinks_.push_back(request.sink);
}

}  // namespace hcasim::scenarios::traffic
