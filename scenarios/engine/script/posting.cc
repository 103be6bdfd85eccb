#include "scenarios/engine/script/posting.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/host/pages.h"
#include "scenarios/engine/system.h"

namespace hcasim::scenarios {
namespace {

using verbs::Errno;
using verbs::Opcode;

verbs::SgeList scatter_list(ScriptObjects& objects, const std::optional<LocalBuffer>& local) {
  if (!local) return {};
  const Grant& grant = objects.grant(local->key.owner);
  const std::uint64_t rest = grant.length - std::min(local->offset, grant.length);
  const std::uint32_t length = local->length.value_or(static_cast<std::uint32_t>(rest));
  if (length == 0) return {};
  return {verbs::Sge{grant.address + local->offset, length, objects.key(local->key)}};
}

// Turns an operation into a work request. A bind or a fast registration also gives its object the
// new key, so that later steps mean that one, even within a chain.
class RequestWriter {
 public:
  RequestWriter(ScriptObjects& objects, ScriptQp& qp, verbs::SendRequest& request)
      : objects_{objects}, qp_{qp}, request_{request} {}

  void operator()(const Send& send) const {
    request_.opcode = send.immediate ? Opcode::send_with_imm : Opcode::send;
    set_payload(send);
    if (!send.invalidate) return;
    request_.opcode = Opcode::send_with_inv;
    request_.invalidate = objects_.key(*send.invalidate);
  }

  void operator()(const RdmaWrite& write) const {
    request_.opcode = write.immediate ? Opcode::rdma_write_with_imm : Opcode::rdma_write;
    set_payload(write);
    set_remote(write.remote);
  }

  void operator()(const RdmaRead& read) const {
    request_.opcode = Opcode::rdma_read;
    request_.local = scatter_list(objects_, read.local);
    request_.invalidate_sink = read.invalidate_sink;
    set_remote(read.remote);
  }

  void operator()(const FetchAdd& atomic) const {
    request_.opcode = Opcode::fetch_add;
    request_.local = scatter_list(objects_, atomic.local);
    set_remote(atomic.remote);
    request_.swap_or_add = atomic.add;
  }

  void operator()(const CompareSwap& atomic) const {
    request_.opcode = Opcode::compare_swap;
    request_.local = scatter_list(objects_, atomic.local);
    set_remote(atomic.remote);
    request_.compare = atomic.compare;
    request_.swap_or_add = atomic.swap;
  }

  void operator()(const BindWindow& bind) const {
    const std::uint64_t address = raw(objects_.address(bind.memory));
    request_.opcode = Opcode::bind_mw;
    request_.bind = {
        .rkey = regrant(bind.window, bind.tag, bind.zero_based ? 0 : address, bind.memory.length),
        .type = objects_.script().windows.at(raw(bind.window)).type,
        .region = objects_.grant(bind.memory.region).key,
        .address = address,
        .length = bind.memory.length,
        .access = bind.access,
        .zero_based = bind.zero_based};
  }

  // The page list is as long as the range needs, so that the card is the judge of `max_pages`.
  void operator()(const FastRegister& registration) const {
    const host::VirtualAddress address = objects_.address(registration.memory);
    const std::uint64_t length = registration.memory.length;
    const std::uint64_t pages = host::pages_for(host::offset_in_page(address) + length);
    const std::uint32_t most = qp_.context.attributes().max_fast_reg_pages;
    if (pages > most) {
      throw Failure{
          fmt::format("cannot post to {}: the range spans {} pages, and a fast "
                      "registration on this card holds at most {}",
                      qp_.spec.name, pages, most)};
    }
    const verbs::PageList list =
        qp_.page_lists.lend(qp_.context, static_cast<std::uint32_t>(pages), request_.id);
    const verbs::Key key =
        regrant(registration.fast_region, registration.tag, raw(address), length);
    request_.opcode = Opcode::fast_reg;
    request_.fast_reg = verbs::require(
        qp_.context.map_pages(list, address, length, key, registration.access), "map the pages");
  }

  void operator()(const LocalInvalidate& invalidate) const {
    request_.opcode = Opcode::local_inv;
    request_.invalidate = objects_.key(invalidate.key);
  }

 private:
  template <typename SendOrWrite>
  void set_payload(const SendOrWrite& operation) const {
    request_.local = scatter_list(objects_, operation.local);
    request_.inline_data = operation.inline_data;
    request_.solicited = operation.solicited;
    request_.immediate = operation.immediate.value_or(0);
  }

  void set_remote(const RemoteBuffer& remote) const {
    request_.remote = {objects_.grant(remote.key.owner).address + remote.offset,
                       objects_.key(remote.key)};
  }

  verbs::Key regrant(const KeyOwner& owner, std::optional<std::uint8_t> tag, std::uint64_t address,
                     std::uint64_t length) const {
    Grant& grant = objects_.grant(owner);
    grant = {tag ? hca::with_tag(grant.key, *tag) : hca::with_next_tag(grant.key), address, length};
    return grant.key;
  }

  ScriptObjects& objects_;
  ScriptQp& qp_;
  verbs::SendRequest& request_;
};

std::string describe_size(std::uint32_t depth, std::uint32_t capacity) {
  if (capacity == depth) return std::to_string(capacity);
  return fmt::format("{} (depth {}, which the provider rounds up)", capacity, depth);
}

std::string explain_send_refusal(const ScriptQp& qp, std::size_t requests, Errno error) {
  if (error == Errno::enomem && qp.qp.send_room() < requests) {
    return fmt::format(
        "its send queue of {} is full\n"
        "  A slot is free again once expect_send has taken its completion, or a later one.\n"
        "  Take completions sooner, or raise the QP's depth.",
        describe_size(qp.spec.depth, qp.qp.capacity().send_requests));
  }
  if (error == Errno::enomem) {
    return fmt::format("it takes at most {} B of inline data", qp.qp.capacity().inline_bytes);
  }
  if (error == Errno::efault) return "the inline data lies outside the program's memory";
  return fmt::format("the provider refuses the request with {}", sim::name_of(error));
}

std::string explain_receive_refusal(const std::string& size, Errno error) {
  if (error != Errno::enomem) {
    return fmt::format("the provider refuses the receive with {}", sim::name_of(error));
  }
  return fmt::format(
      "its receive queue of {} is full\n"
      "  A slot is free again once expect_recv has taken its completion.\n"
      "  Take completions sooner, or raise its depth.",
      size);
}

void post_receive(ScriptObjects& objects, QpIndex index, const verbs::ReceiveRequest& request) {
  const ScriptQp& qp = objects.qp(index);
  const Errno outcome = qp.qp.post_receive(request);
  if (outcome == Errno::ok) return;
  const std::string size = describe_size(qp.spec.depth, qp.qp.capacity().receive_requests);
  throw Failure{
      fmt::format("cannot post to {}: {}", qp.spec.name, explain_receive_refusal(size, outcome))};
}

void post_receive(ScriptObjects& objects, SrqIndex index, const verbs::ReceiveRequest& request) {
  verbs::Srq& srq = objects.srq(index);
  const Errno outcome = srq.post_receive(request);
  if (outcome == Errno::ok) return;
  const SrqSpec& spec = objects.script().srqs.at(raw(index));
  const std::string size =
      describe_size(spec.depth, verbs::require(srq.query(), "query an SRQ").max_wr);
  throw Failure{
      fmt::format("cannot post to {}: {}", spec.name, explain_receive_refusal(size, outcome))};
}

std::string describe_outcome(Errno outcome) {
  if (outcome == Errno::ok) return "success";
  const std::string_view reason = outcome == Errno::ebusy    ? " (a window is bound to it)"
                                  : outcome == Errno::einval ? " (it is already gone)"
                                                             : "";
  return fmt::format("{}{}", sim::name_of(outcome), reason);
}

}  // namespace

void post(ScriptObjects& objects, const Post& step) {
  ScriptQp& qp = objects.qp(step.qp);
  std::vector<verbs::SendRequest> list;
  for (const Request& request : step.requests) {
    list.push_back(
        {.id = ++qp.requests_posted, .signaled = request.signaled, .fence = request.fence});
    std::visit(RequestWriter{objects, qp, list.back()}, request.operation);
  }
  const Errno outcome = qp.qp.post_sends(list);
  if (outcome == Errno::ok) return;
  throw Failure{fmt::format("cannot post to {}: {}", qp.spec.name,
                            explain_send_refusal(qp, list.size(), outcome))};
}

void post(ScriptObjects& objects, const Receive& step) {
  const verbs::ReceiveRequest request{.local = scatter_list(objects, step.local)};
  std::visit([&](auto queue) { post_receive(objects, queue, request); }, step.queue);
}

void release(ScriptObjects& objects, const Release& step) {
  const ObjectSpec& spec = objects.script().object(step.owner);
  const bool is_window = std::holds_alternative<WindowIndex>(step.owner);
  verbs::Driver& driver = objects.context(spec.node).driver();
  const verbs::Key key = objects.grant(step.owner).key;
  const Errno outcome = is_window ? driver.dealloc_window(key) : driver.deregister_region(key);
  if (outcome == (step.must_be_busy ? Errno::ebusy : Errno::ok)) return;
  throw Failure{fmt::format("{} of {}: expected {}, but got {}", is_window ? "dealloc_mw" : "dereg",
                            spec.name, step.must_be_busy ? "ebusy" : "success",
                            describe_outcome(outcome))};
}

}  // namespace hcasim::scenarios
