#include "driver_shim/checker/mthca/store_order.h"

#include <algorithm>
#include <boost/endian/conversion.hpp>

#include "models/mthca/layouts/cqe.h"

namespace hcasim::mthca::inspection {
namespace {

using StepKind = verbs::Step::Kind;

bool touches(const verbs::Step& step, std::uint64_t address, std::uint64_t length) {
  return step.address < address + length && address < step.address + step.length;
}

bool orders_stores(const verbs::Step& step) {
  return step.kind == StepKind::to_device_barrier || step.kind == StepKind::write_combining_start ||
         step.kind == StepKind::write_combining_flush;
}

}  // namespace

std::optional<std::uint32_t> StoreOrder::word_stored(std::size_t place,
                                                     host::VirtualAddress address) const {
  const verbs::Step& step = at(place);
  const std::uint64_t length = std::min<std::uint64_t>(step.length, step.bytes.size());
  if (raw(address) < step.address || raw(address) + 4 > step.address + length) return std::nullopt;
  return boost::endian::load_big_u32(&step.bytes[raw(address) - step.address]);
}

std::vector<std::size_t> StoreOrder::stores(host::VirtualAddress address,
                                            std::uint64_t length) const {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < trace_.steps.size(); ++place) {
    if (at(place).kind == StepKind::store && touches(at(place), raw(address), length)) {
      places.push_back(place);
    }
  }
  return places;
}

StoreOrder::Place StoreOrder::last_store(host::VirtualAddress address, std::uint64_t length) const {
  const std::vector<std::size_t> places = stores(address, length);
  return places.empty() ? Place{} : places.back();
}

std::vector<std::size_t> StoreOrder::doorbells() const {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < trace_.steps.size(); ++place) {
    if (at(place).kind == StepKind::uar_store && at(place).address % doorbell_bytes == 0) {
      places.push_back(place);
    }
  }
  return places;
}

void StoreOrder::require(Place data, Place publication, std::optional<std::uint32_t> slot,
                         std::string_view data_name, std::string_view publication_name) const {
  if (!data || !publication || *data == *publication) return;
  const bool is_early = *publication < *data;
  if (!is_early &&
      (!trace_.has_barriers ||
       std::ranges::any_of(trace_.steps.subspan(*data, *publication - *data), orders_stores))) {
    return;
  }
  const std::string expected = fmt::format("{}, a barrier, then {}", data_name, publication_name);
  if (is_early) {
    queue_.report(Rule::wqe_published_early, slot,
                  fmt::format("had {} stored before {}", publication_name, data_name), expected);
  } else {
    queue_.report(Rule::barrier_missing, slot,
                  fmt::format("had no barrier between {} and {}", data_name, publication_name),
                  expected);
  }
}

void StoreOrder::require_read_barriers(host::VirtualAddress ring, std::uint32_t entries) const {
  if (!trace_.has_barriers || !trace_.has_loads) return;
  const std::uint32_t no_slot = entries;
  std::uint32_t unfenced = no_slot;
  for (const verbs::Step& step : trace_.steps) {
    if (step.kind == StepKind::from_device_barrier) unfenced = no_slot;
    if (step.kind != StepKind::load || step.address - raw(ring) >= entries * Cqe::size) continue;
    const auto slot = static_cast<std::uint32_t>((step.address - raw(ring)) / Cqe::size);
    if (touches(step, raw(ring) + std::uint64_t{slot} * Cqe::size + Cqe::hardware_owns::offset,
                1)) {
      unfenced = slot;
    } else if (unfenced == slot) {
      return queue_.report(Rule::barrier_missing, slot,
                           "was read with no barrier after the test of its owner bit",
                           "the owner bit, a barrier, then the rest");
    }
  }
}

}  // namespace hcasim::mthca::inspection
