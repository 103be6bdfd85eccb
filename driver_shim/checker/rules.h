#pragma once

#include <cstdint>
#include <string_view>

#include "sim/names.h"

namespace hcasim::checker {

// The contracts between a provider and its card. Their names are stable, since scenarios use them.
enum class Rule : std::uint8_t {
  // Descriptor format.
  wqe_size_invalid,
  wqe_opcode_invalid,
  wqe_segment_invalid,
  inline_crosses_chunk,
  sge_zero_length,
  sge_outside_region,
  recv_list_unterminated,
  queue_geometry_mismatch,

  // Ownership and ordering.
  wqe_owner_wrong,
  sq_headroom_unstamped,
  wq_overrun,
  wqe_published_early,
  barrier_missing,
  blueflame_mismatch,
  blueflame_write_order,

  // Links and lists.
  tavor_recv_unlinked,
  wqe_chain_broken,
  srq_list_corrupt,

  // Doorbells and reset.
  doorbell_count_wrong,
  doorbell_wqe_mismatch,
  doorbell_missing,
  doorbell_record_invalid,
  stale_after_reset,

  // Faithfulness to the request.
  wr_field_mismatch,
  wr_payload_mismatch,
  wr_flags_mismatch,
  rejected_wr_side_effect,
  post_result_wrong,
  caps_overstated,

  // Windows and keys.
  mw_bind_invalid,
  key_invalidate_invalid,
  key_op_unordered,

  // Completion queues.
  cq_consumer_index_wrong,
  cq_owner_corrupt,
  cq_clean_wrong,
  cq_arm_invalid,
  wc_field_mismatch,
  wc_field_stale,
  wc_sequence_wrong,
  flush_incomplete,
};
sim::Names<Rule> names(Rule);

// What it is to break the rule, in a sentence or two.
std::string_view meaning_of(Rule rule);

}  // namespace hcasim::checker
