#include "scenarios/engine/script/expectations.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/host/host.h"
#include "scenarios/engine/system.h"

namespace hcasim::scenarios {
namespace {

using verbs::Completion;
using verbs::Status;

// The fields in which a completion is not what a step expects.
class Differences {
 public:
  void add(std::string_view field, std::string_view expected, std::string_view actual) {
    expected_.push_back(fmt::format("{} {}", field, expected));
    actual_.push_back(fmt::format("{} {}", field, actual));
  }
  bool empty() const { return expected_.empty(); }
  std::string describe() const {
    return fmt::format("expected {}, but got {}", fmt::join(expected_, ", "),
                       fmt::join(actual_, ", "));
  }

 private:
  std::vector<std::string> expected_;
  std::vector<std::string> actual_;
};

std::string describe(const std::vector<Status>& statuses) {
  std::vector<std::string_view> names;
  for (const Status status : statuses) names.push_back(sim::name_of(status));
  return fmt::format("{}", fmt::join(names, " or "));
}

std::string describe(std::optional<std::uint32_t> immediate) {
  return immediate ? fmt::format("{:#x}", *immediate) : "none";
}

void compare_invalidation(ScriptObjects& objects, const ExpectCompletion& step,
                          const Completion& actual, Differences& differences) {
  if (!step.invalidated) return;
  std::optional<verbs::Key> expected;
  if (step.invalidated->key) expected = objects.key(*step.invalidated->key);
  if (expected == actual.invalidated) return;
  const auto name = [&](std::optional<verbs::Key> key) {
    return key ? objects.describe(*key, objects.qp(step.qp).spec.node) : "none";
  };
  differences.add("invalidated", name(expected), name(actual.invalidated));
}

Differences compare(ScriptObjects& objects, const ExpectCompletion& step,
                    const Completion& actual) {
  Differences differences;
  if (std::ranges::find(step.statuses, actual.status) == step.statuses.end()) {
    differences.add("status", describe(step.statuses), sim::name_of(actual.status));
  }
  if (actual.status != Status::success) return differences;  // its CQE holds nothing else

  if (step.opcode && *step.opcode != actual.opcode) {
    differences.add("opcode", sim::name_of(*step.opcode), sim::name_of(actual.opcode));
  }
  if (step.length && *step.length != actual.length) {
    differences.add("length", std::to_string(*step.length), std::to_string(actual.length));
  }
  if (step.immediate && step.immediate != actual.immediate) {
    differences.add("immediate", describe(step.immediate), describe(actual.immediate));
  }
  compare_invalidation(objects, step, actual, differences);
  return differences;
}

// A key that either end refuses breaks the connection, whichever completion then shows it.
std::string explain_refusals(ScriptObjects& objects, const ScriptQp& qp) {
  const checker::KeyHistorian& historian = objects.system().key_historian();
  const verbs::Qp& peer = objects.qp(qp.spec.peer).qp;
  return historian.explain(qp.qp.lid(), qp.qp.number()) +
         historian.explain(peer.lid(), peer.number());
}

Completion next_completion(ScriptQp& qp, WorkQueue queue) {
  const bool is_send = queue == WorkQueue::send;
  verbs::Cq& cq = is_send ? qp.send_cq : qp.receive_cq;
  const std::array cqs{&cq};
  const std::string what =
      fmt::format("a {} completion on {} (QP {:#x})", is_send ? "send" : "receive", qp.spec.name,
                  raw(qp.qp.number()));
  qp.context.wait({.cqs = cqs, .what = what});
  const Completion completion = cq.poll().value();
  if (is_send) qp.page_lists.on_completion(completion.id);
  return completion;
}

// A card acknowledges a write once it has issued it, so the requester's completion can come first.
void await_writes_in_flight(const host::Pcie& pcie) {
  const Time landed = pcie.writes_sent_at() + pcie.latency();
  if (landed > sim::now()) sim::sleep_until(landed);
}

}  // namespace

void expect(ScriptObjects& objects, const ExpectCompletion& step) {
  ScriptQp& qp = objects.qp(step.qp);
  const Differences differences = compare(objects, step, next_completion(qp, step.queue));
  if (differences.empty()) return;
  throw Failure{
      fmt::format("{} on {}: {}{}", step.queue == WorkQueue::send ? "expect_send" : "expect_recv",
                  qp.spec.name, differences.describe(), as_details(explain_refusals(objects, qp)))};
}

void expect(ScriptObjects& objects, const ExpectEvent& step) {
  const Node& node = objects.system().node(step.node);
  verbs::Context& context = objects.context(step.node);
  const std::string what = fmt::format("the event {} on {}", sim::name_of(step.type), node.name());
  context.wait({.async_events = true, .what = what});
  const verbs::AsyncEvent event = context.take_async_event().value();
  if (event.type == step.type) return;
  throw Failure{fmt::format("expect_event on {}: expected {}, but got {}{}", node.name(),
                            sim::name_of(step.type), sim::name_of(event.type),
                            as_details(objects.system().explain_refusal(node.lid())))};
}

void expect(ScriptObjects& objects, const ExpectMemory& step) {
  const RegionSpec& region = objects.script().regions.at(raw(step.memory.region));
  const Node& node = objects.system().node(region.node);
  await_writes_in_flight(node.host().pcie());
  std::array<std::uint8_t, 4 * KiB> buffer{};
  for (std::uint64_t done = 0; done < step.memory.length; done += buffer.size()) {
    const Bytes chunk = Bytes{buffer}.first(std::min(step.memory.length - done, buffer.size()));
    node.host().address_space().read(objects.address(step.memory) + done, chunk);
    const auto wrong = std::ranges::find_if(chunk, [&](auto byte) { return byte != step.fill; });
    if (wrong == chunk.end()) continue;
    throw Failure{fmt::format(
        "expect_memory of {}: expected {:#04x}, but got {:#04x} at offset {}{}", region.name,
        step.fill, *wrong, step.memory.offset + done + (wrong - chunk.begin()),
        as_details(objects.system().key_historian().explain()))};
  }
}

}  // namespace hcasim::scenarios
