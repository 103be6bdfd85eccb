#include "driver_shim/checker/card_side/card_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver_shim/checker/card_side/queue_judge.h"
#include "driver_shim/checker/checker.h"
#include "driver_shim/checker/mlx4/fields.h"
#include "driver_shim/checker/mlx4/meaning.h"
#include "models/hca/engine.h"
#include "sim/simulation.h"

namespace hcasim::mlx4::inspection {
namespace {

// With no request to count the entries by, only a list that runs on into untouched memory shows.
void judge_receive(checker::Reporter& reporter, const hca::ReceiveFetched& receive) {
  const auto* srqn = std::get_if<hca::Srqn>(&receive.queue);
  const ConstBytes list = receive.bytes.subspan(srqn == nullptr ? 0 : SrqLinkSegment::size);
  const verbs::SgeList sges = scatter_list_in(list);
  if (sges.empty() || sges.size() < list.size() / DataSegment::size) return;
  if (sges.back() != verbs::Sge{}) return;

  const auto entry = std::ranges::find(sges, verbs::Sge{}) - sges.begin();
  const Witness witness{&reporter, srqn == nullptr
                                       ? verbs::receive_queue(std::get<hca::Qpn>(receive.queue))
                                       : verbs::shared_queue(*srqn)};
  witness.report({Rule::recv_list_unterminated,
                  fmt::format("entry {} of the scatter list is blank, and does not end it", entry),
                  fmt::format("the lkey {:#x}", raw(DataSegment::end_of_list)),
                  fmt::format("data[{}].lkey", entry)},
                 receive.slot,
                 (srqn == nullptr ? describe_receive : describe_shared_receive)(receive.bytes));
}

}  // namespace
}  // namespace hcasim::mlx4::inspection

namespace hcasim::checker {

namespace inspection = mlx4::inspection;

class CardRules::Parts final : private Reporter {
 public:
  Parts(Checker& checker, const sim::Simulation& simulation, std::string node, hca::Engine& engine)
      : checker_{checker},
        simulation_{simulation},
        node_{std::move(node)},
        engine_{engine},
        posts_{engine} {
    watch_posts();
    watch_card(engine.probes());
  }

 private:
  void watch_posts() {
    posts_.posted().attach([this](const inspection::SeenPost& post) {
      if (auto* queue = find(post.qpn)) queue->posted(post);
    });
    posts_.pushed().attach([this](const inspection::Push& push) {
      const hca::Qpn qpn = push.control().get<mlx4::ControlSegment::blueflame_qpn>();
      if (const auto* queue = find(qpn)) queue->pushed(push);
    });
  }

  void watch_card(hca::Probes& probes) {
    probes.qp_state_changed.attach([this](const hca::QpStateChanged& change) {
      if (change.to == hca::QpState::reset) queues_.erase(change.qpn);
      if (change.from == hca::QpState::reset) open(change.qpn);
    });
    probes.send_fetched.attach([this](const hca::SendFetched& wqe) {
      if (auto* queue = find(wqe.qpn)) queue->fetched(wqe.counter, wqe.bytes, wqe.pushed);
    });
    probes.receive_fetched.attach(
        [this](const hca::ReceiveFetched& receive) { inspection::judge_receive(*this, receive); });
  }

  void open(hca::Qpn qpn) {
    Reporter& reporter = *this;
    const hca::QpContext* context = inspection::sending_context(engine_, qpn);
    if (context != nullptr) queues_.try_emplace(qpn, reporter, engine_, qpn, *context);
  }

  inspection::QueueJudge* find(hca::Qpn qpn) {
    const auto queue = queues_.find(qpn);
    return queue == queues_.end() ? nullptr : &queue->second;
  }

  void report(Breach breach) override {
    const std::int64_t cycle = engine_.clock().cycle_at(simulation_.now());
    checker_.report(finding_of(std::move(breach), node_, cycle));
  }

  Checker& checker_;
  const sim::Simulation& simulation_;
  std::string node_;
  hca::Engine& engine_;
  inspection::PostWatch posts_;
  std::map<hca::Qpn, inspection::QueueJudge> queues_;
};

CardRules::CardRules(Checker& checker, const sim::Simulation& simulation, std::string node,
                     hca::Engine& engine)
    : parts_{std::make_unique<Parts>(checker, simulation, std::move(node), engine)} {}

CardRules::~CardRules() = default;

}  // namespace hcasim::checker
