#include "driver_shim/checker/mlx4/store_order.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/mlx4/layouts/cqe.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4::inspection {
namespace {

using verbs::Step;
using verbs::Trace;
// A place in a trace, from 1. 0 is before its start.
using Moment = std::size_t;

bool orders_stores(const Step& step) {
  return step.kind == Step::Kind::to_device_barrier ||
         step.kind == Step::Kind::write_combining_start ||
         step.kind == Step::Kind::write_combining_flush;
}

bool touches(const Step& step, Step::Kind kind, std::uint64_t address, std::uint64_t length) {
  return step.kind == kind && step.address < address + length &&
         address < step.address + step.length;
}

Moment last_step(const Trace& trace, Step::Kind kind, std::uint64_t address, std::uint64_t length) {
  for (Moment moment = trace.steps.size(); moment != 0; --moment) {
    if (touches(trace.steps[moment - 1], kind, address, length)) return moment;
  }
  return 0;
}

struct Store {
  Moment moment = 0;
  std::string_view name;
};

std::optional<Flaw> judge_sequence(Store data, Store publication) {
  if (publication.moment == 0 || data.moment <= publication.moment) return std::nullopt;
  return Flaw{Rule::wqe_published_early,
              fmt::format("{} is stored before {}", publication.name, data.name),
              fmt::format("{} first", data.name)};
}

std::optional<Flaw> judge_publication(const Trace& trace, Store data, Store publication) {
  if (data.moment == 0 || data.moment >= publication.moment) {
    return judge_sequence(data, publication);
  }
  const auto between = trace.steps.subspan(data.moment, publication.moment - data.moment);
  if (!trace.has_barriers || std::ranges::any_of(between, orders_stores)) return std::nullopt;
  return Flaw{Rule::barrier_missing,
              fmt::format("no barrier separates {} from {}", data.name, publication.name),
              "udma_to_device_barrier() between them"};
}

// When each byte of a WQE took the value that it ends with.
class History {
 public:
  History(const Trace& trace, std::uint64_t address, ConstBytes wqe) : settled_(wqe.size()) {
    for (Moment moment = 1; moment <= trace.steps.size(); ++moment) {
      const Step& step = trace.steps[moment - 1];
      if (!touches(step, Step::Kind::store, address, wqe.size())) continue;
      for (std::size_t i = 0; i < std::min<std::size_t>(step.length, step.bytes.size()); ++i) {
        const std::uint64_t at = step.address + i - address;
        if (at >= wqe.size() || is_blueflame_mark(at)) continue;
        if (step.bytes[i] != wqe[at]) {
          settled_[at] = 0;
        } else if (settled_[at] == 0) {
          settled_[at] = moment;
        }
      }
    }
  }

  Moment of(std::size_t begin, std::size_t end) const {
    Moment last = 0;
    for (; begin < std::min(end, settled_.size()); ++begin) last = std::max(last, settled_[begin]);
    return last;
  }

 private:
  // The index and the QP's number may be added once the WQE is the card's.
  static bool is_blueflame_mark(std::uint64_t at) { return at < 7 && at != 0 && at != 3; }

  std::vector<Moment> settled_;
};

std::optional<Flaw> judge_chunks(const Trace& trace, const History& history, std::size_t size) {
  for (std::size_t chunk = wqe_chunk_bytes; chunk < size; chunk += wqe_chunk_bytes) {
    const std::string name = fmt::format("the first word of the chunk at {}", chunk);
    const Store rest{history.of(chunk + ChunkHead::size, chunk + wqe_chunk_bytes),
                     "the rest of the chunk"};
    const Store head{history.of(chunk, chunk + ChunkHead::size), name};
    if (auto flaw = judge_publication(trace, rest, head)) return flaw;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Flaw> judge_send_order(const Trace& trace, host::VirtualAddress address,
                                     ConstBytes wqe) {
  if (trace.steps.empty()) return std::nullopt;
  const History history{trace, raw(address), wqe};
  if (auto flaw = judge_chunks(trace, history, wqe.size())) return flaw;

  const Store owner{history.of(0, 1), "the owner bit"};
  const Store body{history.of(ChunkHead::size, wqe.size()), "the WQE's body"};
  auto flaw = judge_publication(trace, body, owner);
  if (!flaw) flaw = judge_sequence({history.of(1, ChunkHead::size), "the opcode"}, owner);
  if (flaw) {
    flaw->field = "ctrl.owner";
    return flaw;
  }
  const Moment rung =
      last_step(trace, Step::Kind::uar_store, SendDoorbell::offset, SendDoorbell::size);
  if (rung != 0) return judge_publication(trace, owner, {rung, "the doorbell"});
  // The lock of the BlueFlame register may be the barrier, and a trace does not show it.
  const Moment pushed = last_step(trace, Step::Kind::blueflame_store, 0, uar_page_bytes);
  return judge_sequence(owner, {pushed, "the BlueFlame copy"});
}

std::optional<Flaw> judge_receive_order(const Trace& trace, const Ring& ring,
                                        host::VirtualAddress record) {
  const std::uint64_t bytes = std::uint64_t{ring.entries} * ring.stride;
  return judge_publication(
      trace, {last_step(trace, Step::Kind::store, raw(ring.base), bytes), "the WQE"},
      {last_step(trace, Step::Kind::store, raw(record), ReceiveDoorbellRecord::size),
       "the doorbell record"});
}

std::optional<Flaw> judge_arm_order(const Trace& trace, host::VirtualAddress record) {
  return judge_publication(
      trace,
      {last_step(trace, Step::Kind::store, raw(record), CqDoorbellRecord::size), "the arm record"},
      {last_step(trace, Step::Kind::uar_store, CqDoorbell::offset, CqDoorbell::size),
       "the doorbell"});
}

std::optional<Flaw> judge_poll_order(const verbs::Poll& poll, const Ring& ring) {
  const Trace& trace = poll.trace;
  if (!trace.has_barriers || trace.steps.empty() || poll.result <= 0) return std::nullopt;
  const Flaw flaw{Rule::barrier_missing, "no barrier separates a CQE's owner bit from its contents",
                  "udma_from_device_barrier() between the two loads"};

  // A CQE may be read once its owner bit has been, and then a barrier passed.
  std::vector<std::uint64_t> seen;
  std::ptrdiff_t fenced = 0;
  bool any_barrier = false;
  for (const Step& step : trace.steps) {
    if (step.kind == Step::Kind::from_device_barrier) {
      fenced = std::ssize(seen);
      any_barrier = true;
    }
    if (step.kind != Step::Kind::load || !ring.holds(step.address)) continue;
    const std::uint64_t offset = step.address - raw(ring.base);
    const std::uint64_t slot = offset / ring.stride;
    if (offset % ring.stride + step.length >
        ring.stride - sizeof(std::uint32_t)) {  // its last word
      seen.push_back(slot);
    } else if (std::count(seen.begin(), seen.begin() + fenced, slot) == 0) {
      return flaw;
    }
  }
  return any_barrier ? std::nullopt : std::optional{flaw};
}

}  // namespace hcasim::mlx4::inspection
