#include "tests/driver_shim/checker/faulty_provider.h"

#include <algorithm>
#include <stdexcept>

namespace hcasim::test {
namespace {

template <typename Told>
Told altered(Told told, const std::function<void(Told&)>& hook) {
  if (hook) hook(told);
  return told;
}

BenchOptions unbooted(BenchOptions options) {
  options.boot = false;
  return options;
}

}  // namespace

void FaultyProvider::context_opened(const verbs::ContextInfo& context,
                                    const verbs::ProgramMemory& memory) {
  checker->context_opened(context, memory);
}

void FaultyProvider::cq_created(const verbs::CqInfo& cq) {
  cqs[cq.cqn] = cq;
  checker->cq_created(altered(cq, on_cq_created));
}

void FaultyProvider::cq_resizing(hca::Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer) {
  cqs.at(cqn).spec.entries = entries;
  cqs.at(cqn).spec.buffer = buffer;
  checker->cq_resizing(cqn, entries, buffer);
}

void FaultyProvider::cq_resized(hca::Cqn cqn, std::optional<std::uint32_t> capacity) {
  if (on_cq_resized) on_cq_resized(cqn);
  checker->cq_resized(cqn, capacity);
}

void FaultyProvider::srq_created(const verbs::SrqInfo& srq) {
  srqs[srq.srqn] = srq;
  checker->srq_created(altered(srq, on_srq_created));
}

void FaultyProvider::qp_created(const verbs::QpInfo& qp) {
  qps[qp.qpn] = qp;
  checker->qp_created(altered(qp, on_qp_created));
}

void FaultyProvider::qp_reset(hca::Qpn qpn) {
  if (on_qp_reset) on_qp_reset(qpn);
  checker->qp_reset(qpn);
}

void FaultyProvider::qp_destroyed(hca::Qpn qpn) {
  if (on_qp_destroyed) on_qp_destroyed(qpn);
  checker->qp_destroyed(qpn);
}

void FaultyProvider::post_ended(const verbs::Post& post) {
  checker->post_ended(altered(post, on_post));
}

void FaultyProvider::doorbell(const verbs::DoorbellStore& store) {
  const Doorbell rung = altered(
      Doorbell{store.page, store.offset, {store.bytes.begin(), store.bytes.end()}}, on_doorbell);
  if (!rung.bytes.empty()) checker->doorbell({store.context, rung.page, rung.offset, rung.bytes});
}

void FaultyProvider::polled(const verbs::Poll& poll) {
  verbs::Poll told = poll;
  std::vector<verbs::WorkCompletion> after{poll.after.begin(), poll.after.end()};
  if (on_poll) on_poll(told, after);
  told.after = after;
  if (told.result >= 0) told.result = static_cast<int>(after.size());
  checker->polled(told);
}

void FaultyProvider::armed(const verbs::Arm& arm) { checker->armed(altered(arm, on_arm)); }

CheckedBench::CheckedBench(BenchOptions options) : Bench{unbooted(std::move(options))} {
  run({[this] { boot(a, "a", provider_a); }, [this] { boot(b, "b", provider_b); }});
}

void CheckedBench::boot(Node& node, std::string name, FaultyProvider& provider) {
  node.device = node.card.open_device();
  checker.watch(name, node.card.engine().probes());
  provider.checker = checker.observe(
      {std::move(name), card.family, node.host, node.card.engine(), node.driver().attributes()});
  node.driver().set_observer(&provider);
  node.context = &node.device->open_context();
}

std::vector<std::string> CheckedBench::broken() const {
  std::vector<std::string> rules;
  for (const checker::Finding& each : checker.findings()) {
    const std::string name{sim::name_of(each.rule)};
    if (std::ranges::count(rules, name) == 0) rules.push_back(name);
  }
  return rules;
}

const checker::Finding& CheckedBench::finding(std::string_view rule) const {
  for (const checker::Finding& each : checker.findings()) {
    if (sim::name_of(each.rule) == rule) return each;
  }
  throw std::runtime_error{"no finding of " + std::string{rule} + " among:\n" + report()};
}

std::string CheckedBench::report() const {
  std::string text;
  for (const checker::Finding& each : checker.findings()) text += in_full(each);
  return text;
}

std::vector<std::string> marked_in(const checker::Finding& finding) {
  std::vector<std::string> names;
  for (const checker::Field& field : finding.fields) {
    if (field.wrong) names.push_back(field.name);
  }
  return names;
}

}  // namespace hcasim::test
