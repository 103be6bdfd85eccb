#include "driver_shim/checker/rules.h"

#include <array>

namespace hcasim::checker {
namespace {

struct RuleText {
  Rule rule;
  std::string_view name;
  std::string_view meaning;
};

constexpr auto rule_texts = std::to_array<RuleText>({
    {Rule::wqe_size_invalid, "wqe-size-invalid",
     "A WQE states a size of zero, a size that its slot or the card cannot take, or one that "
     "differs from where its segments end."},
    {Rule::wqe_opcode_invalid, "wqe-opcode-invalid",
     "A WQE has an opcode that this card does not know, or that the QP's service does not offer."},
    {Rule::wqe_segment_invalid, "wqe-segment-invalid",
     "A WQE lacks a segment that its opcode calls for, has one that its opcode rules out, such as "
     "inline data in a read, or sets reserved bits."},
    {Rule::inline_crosses_chunk, "inline-crosses-chunk",
     "One inline segment spans two of the chunks that the card fetches separately. On mlx4 a chunk "
     "is 64 bytes."},
    {Rule::sge_zero_length, "sge-zero-length",
     "A data pointer has a byte count of 0, which a real card of this kind may take for 2 GiB."},
    {Rule::sge_outside_region, "sge-outside-region",
     "The provider wrote a data pointer that the request did not ask for, and its key does not let "
     "this QP reach that range in that way."},
    {Rule::recv_list_unterminated, "recv-list-unterminated",
     "A receive WQE has fewer entries than the card may read, and the next entry does not carry "
     "the key that ends the list."},
    {Rule::queue_geometry_mismatch, "queue-geometry-mismatch",
     "A ring's stride, depth or place is not what the provider told the driver, or is beyond what "
     "the card can do."},
    {Rule::wqe_owner_wrong, "wqe-owner-wrong",
     "For the present lap of the ring, a posted WQE's owner or valid bit withholds it from the "
     "card, or an empty slot's offers it."},
    {Rule::sq_headroom_unstamped, "sq-headroom-unstamped",
     "The card may prefetch past the last send, and a chunk within that reach does not bear the "
     "stamp that makes it invalid."},
    {Rule::wq_overrun, "wq-overrun",
     "The provider accepted more requests than the ring holds, or changed a WQE that the card had "
     "not finished with."},
    {Rule::wqe_published_early, "wqe-published-early",
     "The store that hands data to the card (an owner bit, a link's size, a chunk's first word or "
     "a doorbell) came before a store of that data."},
    {Rule::barrier_missing, "barrier-missing",
     "The stores are in the right order, but with no barrier between the data and the store that "
     "hands it over. Or a CQE is read with no barrier after the test of its owner bit."},
    {Rule::blueflame_mismatch, "blueflame-mismatch",
     "A BlueFlame push is not a whole copy of the accepted WQE whose QP and index it carries."},
    {Rule::blueflame_write_order, "blueflame-write-order",
     "A BlueFlame push does not go upwards in whole chunks, or follows another into the same "
     "buffer with no flush between."},
    {Rule::tavor_recv_unlinked, "tavor-recv-unlinked",
     "Tavor reads a receive's next address as soon as it fetches the WQE, and a posted receive of "
     "an RQ or SRQ did not have a valid one."},
    {Rule::wqe_chain_broken, "wqe-chain-broken",
     "The WQE before a new one does not link to it with the right address, size and opcode, or the "
     "link went into some other slot."},
    {Rule::srq_list_corrupt, "srq-list-corrupt",
     "An SRQ's list of free WQEs points outside the ring, loops, has dropped a WQE, or includes "
     "one that is still posted."},
    {Rule::doorbell_count_wrong, "doorbell-count-wrong",
     "A doorbell or its record counts more or fewer WQEs than were posted, or the count overflows "
     "into the field beside it."},
    {Rule::doorbell_wqe_mismatch, "doorbell-wqe-mismatch",
     "A doorbell's queue, index, size, opcode or fence does not describe the first WQE that it "
     "announces."},
    {Rule::doorbell_missing, "doorbell-missing",
     "A post accepted work and returned without telling the card, which if idle will never look."},
    {Rule::doorbell_record_invalid, "doorbell-record-invalid",
     "Two live queues have the same doorbell record, a record carries another queue's number or "
     "type, or its counter went back."},
    {Rule::stale_after_reset, "stale-after-reset",
     "A QP came out of RESET with a counter, a record or a runnable WQE left from before."},
    {Rule::wr_field_mismatch, "wr-field-mismatch",
     "A WQE's opcode, address, key, length, operand, immediate, destination or number of entries "
     "is not what the work request said."},
    {Rule::wr_payload_mismatch, "wr-payload-mismatch",
     "A WQE's inline data is not the bytes of the request's entries, one after another."},
    {Rule::wr_flags_mismatch, "wr-flags-mismatch",
     "A WQE is signalled, solicited, fenced or checksummed where the request and the QP say that "
     "it is not, or the reverse."},
    {Rule::rejected_wr_side_effect, "rejected-wr-side-effect",
     "A request that the provider refused still took a slot, advanced a counter or was given to "
     "the card."},
    {Rule::post_result_wrong, "post-result-wrong",
     "A post refused a good request, accepted one that exceeds the queue's limits, failed with "
     "something other than an errno, or pointed at the wrong bad request."},
    {Rule::caps_overstated, "caps-overstated",
     "A queue cannot take the depth, the entries or the inline bytes that the provider reported "
     "when it made the queue."},
    {Rule::mw_bind_invalid, "mw-bind-invalid",
     "The provider wrote a bind that the card must refuse, for its domain, range, rights, window "
     "type, state or key, and the request is not to blame."},
    {Rule::key_invalidate_invalid, "key-invalidate-invalid",
     "The provider wrote an invalidation of a key that the request did not name, and that may not "
     "be invalidated through this QP."},
    {Rule::key_op_unordered, "key-op-unordered",
     "A bind, fast registration or local invalidate does not have the bit that keeps it in order "
     "with the WQEs around it."},
    {Rule::cq_consumer_index_wrong, "cq-consumer-index-wrong",
     "The consumer index that the card sees after a poll, a clean or a resize is not the number of "
     "CQEs that software has taken."},
    {Rule::cq_owner_corrupt, "cq-owner-corrupt",
     "A CQE that software has consumed, moved or copied is left with an owner bit that is wrong "
     "for its place."},
    {Rule::cq_clean_wrong, "cq-clean-wrong",
     "Destroying or resetting a QP left one of its CQEs to be polled, or dropped, changed or "
     "reordered those of other QPs."},
    {Rule::cq_arm_invalid, "cq-arm-invalid",
     "A request for a completion event has the wrong CQ, command, sequence number or index, or its "
     "record and its doorbell differ."},
    {Rule::wc_field_mismatch, "wc-field-mismatch",
     "A work completion's status, vendor code, opcode, length, flags, immediate, key or source is "
     "not what the CQE says."},
    {Rule::wc_field_stale, "wc-field-stale",
     "A field that this work completion must define still holds, in whole or in part, what was in "
     "the caller's buffer."},
    {Rule::wc_sequence_wrong, "wc-sequence-wrong",
     "A poll skipped, repeated, made up or reordered a completion, gave it another request's id, "
     "or failed although the CQEs were good."},
    {Rule::flush_incomplete, "flush-incomplete",
     "A QP is in error, and a request on it got no flush completion, or more than one, although "
     "the card did its part."},
});

constexpr auto rule_names = [] {
  std::array<sim::Name<Rule>, rule_texts.size()> table{};
  for (const RuleText& text : rule_texts) {
    table.at(static_cast<std::size_t>(text.rule)) = {text.rule, text.name};
  }
  return table;
}();

}  // namespace

sim::Names<Rule> names(Rule /*tag*/) { return rule_names; }

std::string_view meaning_of(Rule rule) {
  return rule_texts.at(static_cast<std::size_t>(rule)).meaning;
}

}  // namespace hcasim::checker
