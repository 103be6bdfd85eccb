#include "models/hca/stages/fetch_stage.h"

#include <algorithm>
#include <utility>

#include "models/hca/stages/doorbell_stage.h"

namespace hcasim::hca {
namespace {

// Software writes a WQE's owner bit last, so a second read of a sound WQE is never stale.
constexpr std::uint32_t max_stale_fetches = 3;

constexpr std::uint32_t max_quanta = 2;  // in one WQE

bool is_padding(const SendWqe& wqe) {
  return wqe.opcode == Opcode::nop && !wqe.signaled && !wqe.fence && !wqe.local_fence;
}

}  // namespace

FetchStage::FetchStage(Core& core)
    : PipelineStage{core, Block::wqe_fetch}, fetches_{chip_.config.wqe_fetch.fifo_depth} {
  pipeline_.to_fetch.set_consumer(*this);
  fetches_.set_consumer(*this);
  chip_.probes.fifos.push_back({"wqe_fetches", &fetches_.level()});
}

void FetchStage::tick(Time now) {
  if (next_decode_at() <= now) {
    QueuePair* qp = fetches_.front().qp.get();
    if (qp == nullptr || decode(*qp, fetches_.front(), now)) fetches_.pop();
  }
  if (is_busy(now) || fetches_.full() || pipeline_.to_fetch.ready_at() > now) return;
  serve(pipeline_.to_fetch.front(), now);
}

Time FetchStage::next_wake() const {
  const Time next_issue = fetches_.full() ? never : when_free(pipeline_.to_fetch.ready_at());
  return std::min(next_decode_at(), next_issue);
}

Time FetchStage::decodable_at(const Fetch& fetch, std::uint32_t slot) const {
  return chip_.after(fetch.arrivals.at(slot), chip_.config.wqe_fetch.latency);
}

Time FetchStage::next_decode_at() const {
  return fetches_.empty() ? never : decodable_at(fetches_.front(), fetches_.front().slots_in);
}

void FetchStage::serve(QueuePair& qp, Time now) {
  if (!has_more(qp.send)) qp.send.rung = false;
  if (qp.send.rung && qp.send.requests.size() < qp.context.send_ring.entries) {
    Turn turn = core_.turn_for(qp, qp.send.fetched, sim::Leg::send_queue);
    if (!core_.contexts.load_first(turn, pipeline_.to_fetch)) return stall(turn);
    const SlotRun run = core_.mover.locate(turn, qp.context.send_ring, qp.send.place().position);
    if (run.progress == Progress::stalled) return stall(turn);

    qp.send.rung = false;
    if (run.progress == Progress::done) {
      issue(qp, run, now);
    } else {
      core_.fail(qp, EventType::qp_fatal);
    }
  }
  pipeline_.to_fetch.pop();
  stay_busy(now, chip_.config.wqe_fetch);
}

void FetchStage::issue(QueuePair& qp, const SlotRun& run, Time now) {
  const Config& config = chip_.config;
  const Ring& ring = qp.context.send_ring;
  SendQueue& send = qp.send;
  const auto room = ring.entries - static_cast<std::uint32_t>(send.requests.size());

  Fetch fetch{.qp = QpRef{qp},
              .buffer = chip_.simulation.buffers.take(),
              .first = send.place().position,
              .chains_announced = send.chains_announced,
              .slots = std::min({config.wqe_fetch_slots, config.wqe_prefetch, run.slots, room}),
              .slot_bytes = std::min(ring.stride, config.wqe_fetch_bytes),
              .doorbell = send.doorbell,
              .issued = now};
  if (send.fetch_whole_slot) {
    fetch.slots = layout() == SendLayout::quanta ? std::min(max_quanta, run.slots) : 1;
  }
  if (send.fetch_whole_slot || layout() == SendLayout::quanta) fetch.slot_bytes = ring.stride;

  read_slots(fetch, run, ring.stride);
  send.fetching = true;
  fetches_.push(std::move(fetch), now);
}

// A ring of slots comes in pieces, so that the first WQE need not wait for those read on the
// chance that they hold more. A chain, or a WQE of several quanta, is judged as a whole.
void FetchStage::read_slots(Fetch& fetch, const SlotRun& run, std::uint32_t stride) {
  const bool in_pieces = layout() == SendLayout::slots;
  std::uint32_t per_read =
      in_pieces ? std::max(chip_.config.wqe_fetch_bytes / stride, 1U) : fetch.slots;
  if (fetch.slot_bytes < stride) per_read = 1;
  for (std::uint32_t n = 0; n < fetch.slots; n += per_read) {
    const std::uint32_t count = std::min(per_read, fetch.slots - n);
    const Time arrival = chip_.pcie.read(run.address + std::uint64_t{n} * stride, fetch.buffer,
                                         n * fetch.slot_bytes, count * fetch.slot_bytes);
    std::fill(fetch.arrivals.begin() + (in_pieces ? n : 0), fetch.arrivals.end(), arrival);
  }
}

bool FetchStage::decode(QueuePair& qp, Fetch& fetch, Time now) {
  while (fetch.slots_in < fetch.slots && decodable_at(fetch, fetch.slots_in) <= now)
    ++fetch.slots_in;
  const Time arrival = fetch.arrivals.at(fetch.slots_in - 1);
  SendQueue& send = qp.send;
  const std::uint32_t position_before = send.position;
  ConstBytes bytes = next_wqe_in(fetch, send);
  for (; !bytes.empty(); bytes = next_wqe_in(fetch, send)) {
    const Turn turn = core_.turn_for(qp, send.fetched, sim::Leg::send_queue);
    const std::uint32_t counter = send.fetched;
    if (!decode_slot(qp, bytes)) break;
    if (send.fetched == counter) continue;  // it was padding
    trace_doorbell(chip_, turn, fetch.doorbell);
    chip_.trace(turn, sim::Step::wqe_read, fetch.issued, arrival);
    chip_.trace(turn, sim::Step::wqe_decode, arrival, now);
  }
  if (bytes.empty() && fetch.slots_in < fetch.slots) return false;
  if (bytes.empty() && has_more(send)) send.rung = true;
  // Software that saw the old tail may have left out a doorbell, so the card looks once more.
  if (qp.context.send_tail_record && send.position != position_before) {
    publish_tail(qp);
    send.rung = true;
  }
  send.fetching = false;
  core_.resume_fetching(qp);
  return true;
}

// WQEs pushed with their doorbells may have overtaken the fetch. A chain's WQEs are sure to be in
// it only if their doorbell came first.
ConstBytes FetchStage::next_wqe_in(const Fetch& fetch, const SendQueue& send) const {
  if (layout() == SendLayout::chains) {
    if (send.chains.empty()) return {};
    const std::uint32_t age = fetch.chains_announced - send.chains.front().number;
    if (static_cast<std::int32_t>(age) <= 0) return {};
    // Links that run in a circle must not hold the stage for ever.
    if (send.waiting() >= chip_.config.wqe_prefetch + fetch.slots) return {};
  }
  const std::uint32_t n = send.place().position - fetch.first;
  if (n >= fetch.slots_in) return {};
  const std::size_t slots = layout() == SendLayout::quanta ? fetch.slots - n : 1;
  return fetch.buffer->bytes().subspan(std::size_t{n} * fetch.slot_bytes, slots * fetch.slot_bytes);
}

void FetchStage::publish_tail(const QueuePair& qp) {
  sim::BufferRef record = chip_.simulation.buffers.take();
  chip_.formats.encode_send_tail(qp.context, qp.send.position,
                                 record->bytes().first(Formats::send_tail_bytes));
  chip_.pcie.write(*qp.context.send_tail_record, std::move(record), 0, Formats::send_tail_bytes);
}

bool FetchStage::has_more(const SendQueue& send) const {
  return layout() != SendLayout::chains || !send.chains.empty();
}

bool FetchStage::decode_slot(QueuePair& qp, ConstBytes bytes) {
  SendQueue& send = qp.send;
  SendWqe wqe;
  const SlotState slot =
      chip_.formats.decode_send(qp.context, send.place(), bytes, chip_.simulation.buffers, wqe);
  if (slot == SlotState::empty) return false;

  const bool has_all = layout() == SendLayout::quanta ? send.fetch_whole_slot
                                                      : bytes.size() >= qp.context.send_ring.stride;
  const bool more_to_read = slot == SlotState::truncated && !has_all;
  if (more_to_read || (slot == SlotState::stale && ++send.stale_fetches < max_stale_fetches)) {
    send.fetch_whole_slot = true;
    send.rung = true;
    return false;
  }
  if (layout() == SendLayout::quanta && slot == SlotState::ready && is_padding(wqe)) {
    send.position += wqe.slots;
    return true;
  }
  chip_.probes.send_fetched.emit({qp.qpn, send.fetched, bytes, false});
  core_.admit(qp, slot, std::move(wqe));
  return true;
}

}  // namespace hcasim::hca
