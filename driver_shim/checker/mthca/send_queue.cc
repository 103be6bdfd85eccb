#include "driver_shim/checker/mthca/send_queue.h"

#include <algorithm>
#include <utility>

#include "driver_shim/mellanox/work_requests.h"
#include "driver_shim/mthca/geometry.h"
#include "models/mellanox/codes.h"

namespace hcasim::mthca::inspection {
namespace {

// The card fails such a request, and the provider need not refuse it.
bool is_programs_mistake(hca::Service service, const verbs::SendRequest& request) {
  return !has_operation(service, request.opcode) ||
         (request.inline_data && hca::is_read_or_atomic(request.opcode));
}

}  // namespace

SendQueue::SendQueue(const Setting& setting, const verbs::QpInfo& qp)
    : WorkQueue{setting,
                verbs::send_queue(qp.qpn),
                {qp.spec.buffer, send_offset(qp.spec), qp.spec.send.entries(),
                 qp.spec.send.stride()},
                RecordType::sq,
                qp.send_record},
      format_{setting.chip, qp.spec.service, qp.spec.role == verbs::QpRole::general_services},
      signal_all_{qp.spec.signal_all},
      has_doorbell_(ring().slots) {}

void SendQueue::reset() {
  WorkQueue::reset();
  note_reset(std::exchange(next_, 0));
}

std::uint32_t SendQueue::flushed_after(std::uint32_t slot, std::uint32_t doorbell_count) const {
  std::uint32_t flushed = 0;
  for (; flushed + 1 < ring().slots; ++flushed, slot = ring().after(slot)) {
    // Only the links tell of a post that has yet to return.
    const NextSegment link = link_in(slot);
    const std::uint32_t next = ring().after(slot);
    if (is_posting() ? link.get<NextSegment::next_units>() == 0 : next == next_) break;
    const bool is_rung =
        is_posting() ? link.get<NextSegment::next_has_doorbell>() : bool{has_doorbell_[next]};
    if (is_rung && doorbell_count-- == 0) break;
  }
  return flushed;
}

void SendQueue::read_post(const verbs::Post& post, Wqes& added) {
  std::size_t used = 0;     // doorbells
  std::size_t counted = 0;  // WQEs, by Arbel's doorbells
  std::uint32_t first = next_;
  for (std::size_t index = 0; index < post.accepted(); ++index) {
    const verbs::SendRequest& request = post.sends[index];
    const bool starts_chain =
        index == 0 ||
        (is_tavor() ? link_in(ring().before(next_)).get<NextSegment::next_has_doorbell>()
                    : index == counted);
    std::optional<NextSegment> link;
    if (starts_chain && used < doorbells().size()) {
      if (used != 0) end_batch(index);
      const auto doorbell = SendDoorbell::from(doorbells()[used++]);
      counted += doorbell.get<SendDoorbell::arbel_count>();
      link = check_doorbell(doorbell, index);
      if (index == 0) first = next_;
      // Nothing leads to the first WQE of a queue's life.
      const bool has_predecessor = index != 0 || counter() != 0 || next_ != 0;
      if (has_predecessor && (index != 0 || keeps_first_link(post))) {
        check_first_link(*link, doorbell, request);
      }
    } else {
      link = follow_link();
      if (is_tavor() && index != 0) expect_link(!starts_chain, next_, "next.dbd", 0);
    }
    added.push_back(link ? read_wqe(*link, request)
                         : checker::Wqe{.slot = next_, .readable = false});
    has_doorbell_[next_] = starts_chain;
    next_ = ring().after(next_);
  }
  end_batch(post.accepted());
  check_doorbell_total(post, used);
  check_chain_end(first, ring().before(next_), post);
}

NextSegment SendQueue::check_doorbell(const SendDoorbell& doorbell, std::size_t earlier_wqes) {
  using D = SendDoorbell;
  const auto wrong = [&](Rule rule, std::string_view field, std::uint32_t expected) {
    report(rule, next_, "has a doorbell that names another queue or place",
           fmt::format("{} = {:#x}", field, expected),
           marked(describe(setting().chip, doorbell), field));
  };
  if (raw(doorbell.get<D::qpn>()) != id().number) {
    wrong(Rule::doorbell_wqe_mismatch, "doorbell.number", id().number);
  }
  if (is_tavor()) {
    const std::optional<std::uint32_t> slot =
        ring().slot_at(doorbell.get<D::tavor_block>() * wqe_alignment);
    if (slot != next_) wrong(rule_for_position(), "doorbell.nda", ring().address_of(next_));
    // Going along with the provider keeps one mistake from being taken for many.
    next_ = slot.value_or(next_);
  } else if (const auto expected = static_cast<std::uint16_t>(counter() + earlier_wqes);
             doorbell.get<D::arbel_counter>() != expected) {
    wrong(rule_for_position(), "doorbell.counter", expected);
  }
  NextSegment link;
  link.set_next_address(ring().address_of(next_));
  link.set<NextSegment::next_opcode>(doorbell.get<D::opcode>());
  link.set<NextSegment::next_has_doorbell>(true);
  link.set<NextSegment::next_fence>(doorbell.get<D::fence>());
  link.set<NextSegment::next_units>(doorbell.get<D::units>());
  return link;
}

// The doorbell and the link must agree. Where they do not, the request says which is wrong.
void SendQueue::check_first_link(const NextSegment& doorbell, const SendDoorbell& as_rung,
                                 const verbs::SendRequest& request) const {
  using N = NextSegment;
  const std::optional<N> link = follow_link();
  if (!link || !expect_link(link->get<N::next_has_doorbell>(), next_, "next.dbd", 1)) return;
  const auto compare = [&](std::string_view name, std::uint32_t rung, std::uint32_t linked,
                           bool is_link_right) {
    if (rung == linked) return;
    if (!is_link_right) {
      expect_link(false, next_, fmt::format("next.{}", name), rung);
      return;
    }
    const std::string field = fmt::format("doorbell.{}", name);
    report(Rule::doorbell_wqe_mismatch, next_,
           fmt::format("has a doorbell whose {} is not that in the link to it", name),
           fmt::format("{} = {:#x}", field, linked),
           marked(describe(setting().chip, as_rung), field));
  };
  compare("opcode", raw(doorbell.get<N::next_opcode>()), raw(link->get<N::next_opcode>()),
          mellanox::opcode_of(link->get<N::next_opcode>()) == request.opcode);
  compare("fence", doorbell.get<N::next_fence>() ? 1 : 0, link->get<N::next_fence>() ? 1 : 0,
          link->get<N::next_fence>() == request.fence);
  compare("size", doorbell.get<N::next_units>(), link->get<N::next_units>(), true);
}

std::optional<NextSegment> SendQueue::follow_link() const {
  const NextSegment link = link_in(ring().before(next_));
  if (link.get<NextSegment::next_units>() == 0) {
    report(Rule::wqe_chain_broken, ring().before(next_),
           fmt::format("ends its chain, though WQE {} was posted after it", next_),
           "the address, opcode and size of that WQE",
           marked(describe_link(link, true), "next.size"));
    return std::nullopt;
  }
  const std::uint32_t address = ring().address_of(next_);
  if (!expect_link(link.next_address() == address, next_, "next.nda", address)) return std::nullopt;
  return link;
}

void SendQueue::check_doorbell_total(const verbs::Post& post, std::size_t used) const {
  if (doorbells().empty()) {
    return report(Rule::doorbell_missing, {},
                  fmt::format("got no doorbell for {} new WQEs", post.accepted()),
                  "a doorbell before the post returns");
  }
  std::size_t counted = 0;
  for (const Doorbell& doorbell : doorbells()) {
    counted += SendDoorbell::from(doorbell).get<SendDoorbell::arbel_count>();
  }
  if (used == doorbells().size() && (is_tavor() || counted == post.accepted())) return;
  const Fields fields = describe(setting().chip, SendDoorbell::from(doorbells().back()));
  if (is_tavor()) {
    return report(Rule::doorbell_count_wrong, {},
                  fmt::format("got {} doorbells for {} chains", doorbells().size(), used),
                  "one for each link with DBD", fields);
  }
  report(Rule::doorbell_count_wrong, {},
         fmt::format("got doorbells that count {} WQEs for {} new ones", counted, post.accepted()),
         "doorbells of 1 to 255 WQEs each, which cover them all", marked(fields, "doorbell.count"));
}

checker::Wqe SendQueue::read_wqe(const NextSegment& link, const verbs::SendRequest& request) const {
  const std::uint32_t units = link.get<NextSegment::next_units>();
  const checker::RawBytes bytes = bytes_in(next_, std::min(units, max_units()) * wqe_unit_bytes);
  SendReading reading = read_send(format_, link, {bytes.data(), bytes.size()});
  checker::Wqe& wqe = reading.wqe;
  wqe.slot = next_;
  if (units == 0 || units > max_units()) {
    wqe.readable = false;
    reading.flaw = {Rule::wqe_size_invalid, "link.size",
                    fmt::format("has a size of {} units of 16 bytes", units),
                    fmt::format("1 to {}, which is what its slot holds", max_units())};
  } else if (!mellanox::lengths_fit(request.local)) {
    // The program's own length has set the bit that marks inline data.
    wqe.readable = false;
    reading.flaw.reset();
  } else if (is_programs_mistake(format_.service, request)) {
    reading.flaw.reset();
  }
  if (const std::optional<Flaw>& flaw = reading.flaw) {
    report(flaw->rule, next_, flaw->message, flaw->expected,
           marked(describe_send(format_, {wqe.bytes.data(), wqe.bytes.size()}), flaw->field));
  }

  wqe.says.signaled = wqe.says.signaled || signal_all_;
  if (request.inline_data && verbs::total_length(request.local) == 0 && wqe.says.local.empty()) {
    wqe.says.inline_data = true;
  }
  verbs::Path& path = wqe.says.destination.path;
  if (reading.vector) {
    DatagramSegment vector;
    read<AddressVector>(*reading.vector).store(vector.bytes);
    path = path_in(vector);
  }
  // Drivers disagree on how a rate is coded, and the card does not read it.
  path.static_rate = request.destination.path.static_rate;
  return std::move(wqe);
}

// The card may follow a link as soon as it has a size.
void SendQueue::check_link_order(const StoreOrder& order, const verbs::Post& post,
                                 Posted wqes) const {
  constexpr std::uint32_t word_bytes = sizeof(std::uint32_t);
  for (std::size_t index = keeps_first_link(post) ? 0 : 1; index < wqes.size(); ++index) {
    const std::uint32_t slot = wqes[index].slot;
    const host::VirtualAddress link = ring().in_memory(ring().before(slot));
    StoreOrder::Place sized;
    for (const std::size_t place : order.stores(link + word_bytes, word_bytes)) {
      const std::uint32_t word = order.word_stored(place, link + word_bytes).value_or(0);
      if ((word & NextSegment::next_units::max) != 0) sized = place;
    }
    const StoreOrder::Place body = order.last_store(
        ring().in_memory(slot) + NextSegment::link_bytes, ring().stride - NextSegment::link_bytes);
    order.require(body, sized, slot, "its contents", "the size in the link to it");
    order.require(order.last_store(link, word_bytes), sized, slot, "the address in the link to it",
                  "the size in that link");
  }
}

}  // namespace hcasim::mthca::inspection
