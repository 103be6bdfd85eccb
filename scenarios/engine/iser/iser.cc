#include "scenarios/engine/iser/iser.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "driver_shim/verbs/device.h"
#include "models/hca/engine.h"
#include "scenarios/engine/iser/barrier.h"
#include "scenarios/engine/iser/initiator.h"
#include "scenarios/engine/iser/notes.h"
#include "scenarios/engine/iser/target.h"
#include "scenarios/engine/observers/quantiles.h"
#include "scenarios/engine/system.h"

namespace hcasim::scenarios {
namespace iser {
namespace {

bool causes_retransmission(const fabric::Fault& fault) {
  if (const auto* nth = std::get_if<fabric::NthPacketFault>(&fault)) {
    return nth->mishap != fabric::Mishap::duplicate;
  }
  if (const auto* random = std::get_if<fabric::RandomFault>(&fault)) {
    return random->mishap != fabric::Mishap::duplicate;
  }
  return true;
}

bool can_retransmit(const Scenario& scenario) {
  const auto has_faulty_card = [](const NodeSpec& node) { return !node.card_faults.empty(); };
  return std::ranges::any_of(scenario.faults, causes_retransmission) ||
         std::ranges::any_of(scenario.nodes, has_faulty_card);
}

// Linux sends immediate data under the I/O's own key. If the command's ACK is lost, the card sends
// it again, and by then that key may be dead. A run that is about loss should not end there.
IserSettings resolve_immediate_lkey(IserSettings settings, const Scenario& scenario) {
  if (settings.immediate_lkey == ImmediateLkey::automatic) {
    const auto has_standing_lkey = [](const IserInitiator& each) {
      return each.registration == Registration::window;
    };
    const bool at_risk =
        !std::ranges::all_of(settings.initiators, has_standing_lkey) && can_retransmit(scenario);
    settings.immediate_lkey = at_risk ? ImmediateLkey::dma : ImmediateLkey::registered;
  }
  return settings;
}

Time longest_clock_period(System& system, const IserSettings& settings) {
  Time longest = system.node(settings.target).engine().clock().period();
  for (const IserInitiator& initiator : settings.initiators) {
    longest = std::max(longest, system.node(initiator.node).engine().clock().period());
  }
  return longest;
}

// One run of the workload: a thread for the target and for each initiator, and those who watch
// them.
class Run {
 public:
  Run(System& system, const IserSettings& settings, const sim::Probe<ChainPosted>& posts)
      : system_{system},
        posts_{posts},
        asked_lkey_{settings.immediate_lkey},
        settings_{resolve_immediate_lkey(settings, system.scenario())},
        target_{system.node(settings.target)},
        breakdown_{system.simulation().spans, longest_clock_period(system, settings)},
        all_initiators_{settings.initiators.size()} {
    for (const IserInitiator& initiator : settings.initiators) {
      Node& node = *initiators_.emplace_back(&system.node(initiator.node));
      trails_[node.lid()] = breakdown_.add_trails(settings.queue_depth);
      meter_.add_initiator(node.engine().probes().key_changed);
    }
  }

  PointResult run() {
    spawn("target", target_, System::Lifetime::service, [this] { serve(); });
    for (std::uint32_t index = 0; index < initiators_.size(); ++index) {
      spawn("initiator", *initiators_[index], System::Lifetime::task,
            [this, index] { initiate(index); });
    }
    const bool finished = system_.run();

    PointResult result = system_.result();
    if (!agreements_.empty()) describe_sessions(result);
    if (finished) {
      const Metrics metrics = meter_.metrics(system_.simulation().now());
      result.metrics.insert(result.metrics.end(), metrics.begin(), metrics.end());
      result.breakdown_us = meter_.breakdown_us();
      result.ladder = draw_ladder(meter_.median_path(), raw(target_.lid()));
      add_distribution(result, "latency", meter_.latencies());
    }
    return result;
  }

 private:
  void spawn(std::string_view role, Node& node, System::Lifetime lifetime,
             std::function<void()> body) {
    const std::string name = fmt::format("the {} on {}", role, node.name());
    const auto guarded = [this, name, body = std::move(body)] {
      try {
        body();
      } catch (const Failure& failure) {
        throw Failure{describe_failure(name, failure.what())};
      }
    };
    system_.spawn(name, guarded, lifetime);
  }

  void serve() {
    require(target_.cm().listen(port), "listen for initiators");
    Target target{target_.device().open_context(), settings_, {breakdown_, posts_}};
    for (std::size_t accepted = 0; accepted < initiators_.size(); ++accepted) {
      target.accept(target_.cm(), trails_);
    }
    target.serve();
  }

  // The initiators begin the warm-up together, and then the measured I/Os.
  void initiate(std::uint32_t index) {
    const Scenario& scenario = system_.scenario();
    Node& node = *initiators_[index];
    Initiator initiator{
        node.device().open_context(), settings_, index, scenario.seed, {breakdown_, posts_},
        trails_.at(node.lid()),       meter_};
    agreements_.push_back(initiator.connect(node.cm(), target_.lid(), scenario.fabric.mtu));
    all_initiators_.meet("the other initiators to log in", [this] { system_.end_setup(); });
    if (settings_.warmup > 0) {
      initiator.run(settings_.warmup);
      initiator.drain();
    }
    all_initiators_.meet("the other initiators to warm up", [this] {
      system_.restart_metrics();
      meter_.start(sim::now());
    });
    meter_.add_cpu_time(initiator.run(settings_.ios));
  }

  // One end often sees only a flush or a timeout, when the cause is a key that the other refused.
  std::string describe_failure(std::string_view who, std::string_view what) const {
    std::string text = fmt::format("the iSER connection failed at {}: {}", who, what);
    for (const Node* node : initiators_) text += as_details(system_.explain_refusal(node->lid()));
    return text + as_details(system_.explain_refusal(target_.lid()));
  }

  void describe_sessions(PointResult& result) const {
    result.negotiated = describe_agreements(agreements_);
    result.notes = explain_policy(system_.scenario(), settings_, agreements_, meter_);

    const bool sends_registered_data = settings_.operation != IoOperation::read &&
                                       agreements_.front().immediate_bytes > 0 &&
                                       meter_.ios(Mapping::immediate) == 0;
    if (sends_registered_data && asked_lkey_ == ImmediateLkey::automatic &&
        settings_.immediate_lkey == ImmediateLkey::dma) {
      result.notes.emplace_back(
          "Immediate data went under the DMA lkey, because this scenario can lose packets. Linux "
          "uses the I/O's own key, which a retransmission can find invalidated. To do the same, "
          "set immediate_lkey to registered.");
    }
  }

  System& system_;
  const sim::Probe<ChainPosted>& posts_;
  ImmediateLkey asked_lkey_;
  IserSettings settings_;
  std::vector<Node*> initiators_;
  Node& target_;
  Breakdown breakdown_;
  TrailsByInitiator trails_;
  Meter meter_;
  Barrier all_initiators_;
  std::vector<Agreement> agreements_;
};

}  // namespace
}  // namespace iser

PointResult run_iser(System& system, const IserSettings& settings,
                     const sim::Probe<ChainPosted>& posts) {
  return iser::Run{system, settings, posts}.run();
}

std::vector<std::string> iser_metric_names() { return iser::Meter::metric_names(); }

}  // namespace hcasim::scenarios
