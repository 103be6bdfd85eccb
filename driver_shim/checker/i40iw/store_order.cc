#include "driver_shim/checker/i40iw/store_order.h"

#include <algorithm>

#include "models/i40iw/layouts/cqe.h"

namespace hcasim::i40iw::inspection {
namespace {

using checker::Rule;
using verbs::Step;

// In a WQE and a CQE alike, the valid bit is the top one of this byte.
constexpr std::uint64_t valid_byte = quantum_bytes - 1;

bool orders_stores(const Step& step) {
  return step.kind == Step::Kind::to_device_barrier ||
         step.kind == Step::Kind::write_combining_start;
}

bool sets_valid(const Step& store, const Area& wqe, bool valid) {
  const Area byte{wqe.start + valid_byte, 1};
  if (!byte.is_touched_by(store)) return false;
  const std::uint64_t place = raw(byte.start) - store.address;
  return place < store.bytes.size() && (store.bytes.at(place) >> 7 != 0) == valid;
}

Flaw unfenced_cqe() {
  return {Rule::barrier_missing, "valid",
          "a CQE is read with no barrier after the load of its valid bit",
          "udma_from_device_barrier() between the two"};
}

}  // namespace

std::optional<Flaw> flaw_in_publication(const verbs::Trace& trace, const Area& wqe, bool valid) {
  bool published = false;
  bool unfenced = false;
  for (const Step& step : trace.steps) {
    if (orders_stores(step) && !published) unfenced = false;
    if (step.kind != Step::Kind::store || !wqe.is_touched_by(step)) continue;
    if (published) {
      return Flaw{Rule::wqe_published_early, "header.valid",
                  "the WQE is still being written after its valid bit is set",
                  "the header word last"};
    }
    published = sets_valid(step, wqe, valid);
    unfenced = unfenced || !published;
  }
  if (!published || !unfenced || !trace.has_barriers) return std::nullopt;
  return Flaw{Rule::barrier_missing, "header.valid",
              "no barrier lies between the WQE's contents and its valid bit",
              "udma_to_device_barrier() before the header word"};
}

std::optional<Flaw> flaw_in_ringing(const verbs::Trace& trace, const Area& data,
                                    std::uint32_t offset) {
  bool rung = false;
  bool untold = false;
  bool unfenced = false;
  bool rung_unfenced = false;
  for (const Step& step : trace.steps) {
    if (orders_stores(step)) {
      unfenced = false;
    } else if (step.kind == Step::Kind::store && data.is_touched_by(step)) {
      untold = unfenced = true;
    } else if (step.kind == Step::Kind::uar_store && step.address == offset) {
      rung = true;
      untold = false;
      rung_unfenced = unfenced;
    }
  }
  if (rung && untold) {
    return Flaw{Rule::wqe_published_early, "",
                "the doorbell is rung before what it announces is stored", "the doorbell last"};
  }
  if (!rung_unfenced || !trace.has_barriers) return std::nullopt;
  return Flaw{Rule::barrier_missing, "",
              "no barrier lies between the doorbell and what it announces",
              "udma_to_device_barrier() before the doorbell"};
}

std::optional<Flaw> flaw_in_reading(const verbs::Poll& poll, const Area& ring) {
  const verbs::Trace& trace = poll.trace;
  if (!trace.has_barriers || poll.result <= 0) return std::nullopt;
  if (std::ranges::count(trace.steps, Step::Kind::from_device_barrier, &Step::kind) == 0) {
    return unfenced_cqe();
  }
  // The entries whose valid bit was loaded last, and last before a barrier.
  std::optional<std::uint64_t> tested;
  std::optional<std::uint64_t> fenced;
  for (const Step& step : trace.steps) {
    if (step.kind == Step::Kind::from_device_barrier) fenced = tested;
    if (step.kind != Step::Kind::load || !ring.is_touched_by(step)) continue;
    const std::uint64_t entry = step.address / Cqe::size;
    if (step.address % Cqe::size >= Cqe::valid::offset) {
      tested = entry;
    } else if (fenced != entry) {
      return unfenced_cqe();
    }
  }
  return std::nullopt;
}

}  // namespace hcasim::i40iw::inspection
