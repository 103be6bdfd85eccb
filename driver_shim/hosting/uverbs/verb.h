#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "driver_shim/verbs/result.h"

namespace hcasim::hosting {

// The verbs that reach the kernel, named as in libibverbs. An extended form counts as the plain
// one.
enum class Verb : std::uint8_t {
  open_device,
  query_device,
  query_port,
  alloc_pd,
  dealloc_pd,
  reg_mr,
  rereg_mr,
  dereg_mr,
  alloc_mw,
  dealloc_mw,
  create_comp_channel,
  create_cq,
  resize_cq,
  modify_cq,
  destroy_cq,
  create_qp,
  open_qp,
  query_qp,
  modify_qp,
  destroy_qp,
  attach_mcast,
  detach_mcast,
  create_srq,
  modify_srq,
  query_srq,
  destroy_srq,
  open_xrcd,
  close_xrcd,
};
sim::Names<Verb> names(Verb);

// Fails one call on a card, which then has no effect. The calls of all programs count together.
struct VerbFault {
  std::optional<Verb> verb;  // or any
  std::uint64_t nth = 1;
  verbs::Errno error = verbs::Errno::enomem;
  std::function<void()> on_strike;
};

}  // namespace hcasim::hosting
