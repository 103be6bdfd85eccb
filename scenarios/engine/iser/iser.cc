#include "scenarios/engine/iser/iser.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver_shim/verbs/device.h"
#include "models/hca/engine.h"
#include "scenarios/engine/iser/initiator.h"
#include "scenarios/engine/iser/notes.h"
#include "scenarios/engine/iser/target.h"
#include "scenarios/engine/system.h"
#include "sim/units.h"

namespace hcasim::scenarios {
namespace iser {
namespace {

constexpr std::uint64_t direction_stream = port;  // of random numbers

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
    const bool at_risk = settings.registration != Registration::window && can_retransmit(scenario);
    settings.immediate_lkey = at_risk ? ImmediateLkey::dma : ImmediateLkey::registered;
  }
  return settings;
}

// One run of the workload: its two threads, and those who watch them.
class Run {
 public:
  Run(System& system, const IserSettings& settings, const sim::Probe<ChainPosted>& posts)
      : system_{system},
        posts_{posts},
        asked_{settings},
        settings_{resolve_immediate_lkey(settings, system.scenario())},
        initiator_{system.node(settings.initiator)},
        target_{system.node(settings.target)},
        breakdown_{system.simulation().spans, std::max(initiator_.engine().clock().period(),
                                                       target_.engine().clock().period())},
        trails_{breakdown_.add_trails(settings.queue_depth)},
        meter_{initiator_.engine().probes().key_changed} {}

  PointResult run() {
    spawn("target", target_, &Run::serve, System::Lifetime::service);
    spawn("initiator", initiator_, &Run::initiate, System::Lifetime::task);
    const bool finished = system_.run();

    PointResult result = system_.result();
    if (agreement_) describe_session(result);
    if (finished) {
      const Metrics metrics = meter_.metrics(system_.simulation().now());
      result.metrics.insert(result.metrics.end(), metrics.begin(), metrics.end());
      result.breakdown_us = meter_.breakdown_us();
    }
    return result;
  }

 private:
  void spawn(std::string_view role, Node& node, void (Run::*body)(), System::Lifetime lifetime) {
    const std::string name = fmt::format("the {} on {}", role, node.name());
    const auto guarded = [this, name, body] {
      try {
        (this->*body)();
      } catch (const Failure& failure) {
        throw Failure{describe_failure(name, failure.what())};
      }
    };
    system_.spawn(name, guarded, lifetime);
  }

  void serve() {
    require(target_.cm().listen(port), "listen for initiators");
    Target target{target_.device().open_context(), settings_, 1, {breakdown_, posts_}};
    target.accept(target_.cm(), trails_);
    target.serve();
  }

  void initiate() {
    const Scenario& scenario = system_.scenario();
    Initiator initiator{initiator_.device().open_context(),
                        settings_,
                        sim::Random{scenario.seed, direction_stream},
                        {breakdown_, posts_},
                        trails_,
                        meter_};
    agreement_ = initiator.connect(initiator_.cm(), target_.lid(), scenario.fabric.mtu);
    system_.end_setup();
    if (settings_.warmup > 0) {
      initiator.run(settings_.warmup);
      initiator.drain();
      system_.restart_metrics();
    }
    meter_.start(sim::now());
    meter_.add_cpu_time(initiator.run(settings_.ios));
  }

  // One end often sees only a flush or a timeout, when the cause is a key that the other refused.
  std::string describe_failure(std::string_view who, std::string_view what) const {
    std::string text = fmt::format("the iSER connection failed at {}: {}", who, what);
    for (Node* node : {&initiator_, &target_}) {
      text += as_details(system_.explain_refusal(node->lid()));
    }
    return text;
  }

  void describe_session(PointResult& result) const {
    const Agreement& agreement = agreement_.value();
    result.negotiated = {{"invalidation", std::string{sim::name_of(agreement.invalidation)}},
                         {"immediate_data", sim::format_size(agreement.immediate_bytes)},
                         {"initiator_depth", std::to_string(agreement.target_initiator_depth)}};
    result.notes = explain_policy(system_.scenario(), settings_, agreement, meter_);

    const bool sends_registered_data = settings_.operation != IoOperation::read &&
                                       agreement.immediate_bytes > 0 &&
                                       meter_.ios(Mapping::immediate) == 0;
    if (sends_registered_data && asked_.immediate_lkey == ImmediateLkey::automatic &&
        settings_.immediate_lkey == ImmediateLkey::dma) {
      result.notes.emplace_back(
          "Immediate data went under the DMA lkey, because this scenario can lose packets. Linux "
          "uses the I/O's own key, which a retransmission can find invalidated. To do the same, "
          "set immediate_lkey to registered.");
    }
  }

  System& system_;
  const sim::Probe<ChainPosted>& posts_;
  IserSettings asked_;
  IserSettings settings_;
  Node& initiator_;
  Node& target_;
  Breakdown breakdown_;
  std::span<Trail> trails_;
  Meter meter_;
  std::optional<Agreement> agreement_;
};

}  // namespace
}  // namespace iser

PointResult run_iser(System& system, const IserSettings& settings,
                     const sim::Probe<ChainPosted>& posts) {
  return iser::Run{system, settings, posts}.run();
}

std::vector<std::string> iser_metric_names() { return iser::Meter::metric_names(); }

}  // namespace hcasim::scenarios
