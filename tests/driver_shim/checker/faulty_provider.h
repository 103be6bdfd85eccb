#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "driver_shim/checker/checker.h"
#include "tests/support/bench.h"

namespace hcasim::test {

// Our own provider, with a fault. It stands between the provider and the checker, and each hook
// runs just before the checker is told. A hook may change what is told, or the rings in memory.
class FaultyProvider final : public verbs::Observer {
 public:
  struct Doorbell {
    verbs::DoorbellPage page{};
    std::uint32_t offset = 0;
    ByteVector bytes;  // emptied, the checker is not told of it
  };

  std::function<void(verbs::CqInfo&)> on_cq_created;
  std::function<void(verbs::SrqInfo&)> on_srq_created;
  std::function<void(verbs::QpInfo&)> on_qp_created;
  std::function<void(hca::Cqn)> on_cq_resized;
  std::function<void(hca::Qpn)> on_qp_reset;
  std::function<void(hca::Qpn)> on_qp_destroyed;
  std::function<void(Doorbell&)> on_doorbell;
  std::function<void(verbs::Post&)> on_post;
  // `after` is in place of the poll's own, and Poll::result follows its size unless that is
  // negative.
  std::function<void(verbs::Poll&, std::vector<verbs::WorkCompletion>& after)> on_poll;
  std::function<void(verbs::Arm&)> on_arm;

  // Where the provider has put its queues.
  std::map<hca::Cqn, verbs::CqInfo> cqs;
  std::map<hca::Srqn, verbs::SrqInfo> srqs;
  std::map<hca::Qpn, verbs::QpInfo> qps;

  // For telling it of things that never happened.
  verbs::Observer* checker = nullptr;

 private:
  void context_opened(const verbs::ContextInfo& context,
                      const verbs::ProgramMemory& memory) override;
  void context_closed(verbs::ContextId context) override { checker->context_closed(context); }
  void cq_created(const verbs::CqInfo& cq) override;
  void cq_resizing(hca::Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer) override;
  void cq_resized(hca::Cqn cqn, std::optional<std::uint32_t> capacity) override;
  void cq_destroyed(hca::Cqn cqn) override { checker->cq_destroyed(cqn); }
  void srq_created(const verbs::SrqInfo& srq) override;
  void srq_destroyed(hca::Srqn srqn) override { checker->srq_destroyed(srqn); }
  void qp_created(const verbs::QpInfo& qp) override;
  void qp_reset(hca::Qpn qpn) override;
  void qp_destroyed(hca::Qpn qpn) override;
  void post_began(verbs::QueueId queue) override { checker->post_began(queue); }
  void post_ended(const verbs::Post& post) override;
  void doorbell(const verbs::DoorbellStore& store) override;
  void polled(const verbs::Poll& poll) override;
  void armed(const verbs::Arm& arm) override;
  std::uint64_t cqes_written() const override { return checker->cqes_written(); }
};

// A bench whose two nodes are checked. Each provider is sound until a hook is set.
class CheckedBench : public Bench {
 public:
  explicit CheckedBench(BenchOptions options);
  explicit CheckedBench(const Card& both) : CheckedBench{BenchOptions{.card = &both}} {}

  // The names of the rules that have been broken, in order, each once.
  std::vector<std::string> broken() const;
  // The first finding of that rule. Throws if there is none.
  const checker::Finding& finding(std::string_view rule) const;
  // All the findings in full, for INFO().
  std::string report() const;

  checker::Checker checker;
  FaultyProvider provider_a;
  FaultyProvider provider_b;

 private:
  void boot(Node& node, std::string name, FaultyProvider& provider);
};

using Rules = std::vector<std::string>;

// The names of the fields that a finding marks.
std::vector<std::string> marked_in(const checker::Finding& finding);

}  // namespace hcasim::test

// As BENCH_TEST in tests/support/card_test.h, with a body that is a member of a CheckedBench.
#define CHECKED_TEST(features, ...) \
  HCASIM_CARD_TEST(INTERNAL_CATCH_UNIQUE_NAME(CardTest), CheckedBench, features, __VA_ARGS__)
