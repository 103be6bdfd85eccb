#pragma once

#include <optional>

#include "driver_shim/checker/i40iw/wqe_format.h"
#include "driver_shim/verbs/observations.h"

// The rules on the order of a provider's stores, loads and barriers. An empty trace breaks none.
namespace hcasim::i40iw::inspection {

struct Area {
  bool is_touched_by(const verbs::Step& step) const {
    return step.address < raw(start) + bytes && raw(start) < step.address + step.length;
  }

  host::VirtualAddress start{};
  std::uint64_t bytes = 0;
};

// The valid bit, whose value on this lap is `valid`, comes last and after a barrier.
std::optional<Flaw> flaw_in_publication(const verbs::Trace& trace, const Area& wqe, bool valid);
// The last store to the register at `offset` follows all those to `data`, and a barrier.
std::optional<Flaw> flaw_in_ringing(const verbs::Trace& trace, const Area& data,
                                    std::uint32_t offset);
// A barrier lies between the load of a CQE's valid bit and those of its other words.
std::optional<Flaw> flaw_in_reading(const verbs::Poll& poll, const Area& ring);

}  // namespace hcasim::i40iw::inspection
