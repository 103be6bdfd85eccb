#include "scenarios/engine/iser/notes.h"

#include <fmt/format.h>

namespace hcasim::scenarios::iser {
namespace {

std::string_view share(const Meter& meter, Mapping mapping) {
  return meter.ios(mapping) == meter.ios() ? "any I/O" : "some I/Os";
}

std::string why_not_remote(const NodeSpec& target, const IserSettings& settings,
                           const Agreement& agreement) {
  std::string cause = "the initiator offers it only with always_register";
  if (agreement.offered_remote_invalidation) {
    cause = fmt::format("the card of {} lacks the memory management extensions", target.name);
  } else if (settings.registration == Registration::fmr) {
    cause = "an FMR cannot be invalidated";
  }
  return fmt::format("Remote invalidation was not negotiated, because {}. The run used {}.", cause,
                     sim::name_of(agreement.invalidation));
}

std::string how_fmrs_end(const IserSettings& settings, const Agreement& agreement) {
  const std::string when = agreement.invalidation == Invalidation::local_awaited
                               ? "before each I/O completes"
                               : fmt::format("in batches of at least {}", settings.fmr_batch);
  return fmt::format(
      "With FMR there is no invalidate request. The CPU unmaps keys and syncs the card {}.", when);
}

}  // namespace

std::vector<std::string> explain_policy(const Scenario& scenario, const IserSettings& settings,
                                        const Agreement& agreement, const Meter& meter) {
  std::vector<std::string> notes;
  if (settings.invalidation != agreement.invalidation) {
    notes.push_back(why_not_remote(scenario.nodes[raw(settings.target)], settings, agreement));
  }
  const bool registered = meter.ios(Mapping::advertised) + meter.ios(Mapping::unadvertised) > 0;
  if (settings.registration == Registration::fmr && registered) {
    notes.push_back(how_fmrs_end(settings, agreement));
  }
  if (meter.ios(Mapping::immediate) > 0) {
    notes.push_back(fmt::format(
        "The policy had no effect on {}: a write this small goes whole as immediate data, so it "
        "registers nothing and advertises no key.",
        share(meter, Mapping::immediate)));
  }
  if (meter.ios(Mapping::global_key) > 0) {
    notes.push_back(fmt::format(
        "The policy had no effect on {}: without always_register, a buffer of one page registers "
        "nothing. It goes under the global key, which is never invalidated.",
        share(meter, Mapping::global_key)));
  }
  if (meter.ios(Mapping::unadvertised) > 0 && agreement.invalidation == Invalidation::remote) {
    notes.push_back(fmt::format(
        "Remote invalidation had no effect on {}: a write this small goes whole as immediate data "
        "and advertises no key. Its key is invalidated locally, at its next use.",
        share(meter, Mapping::unadvertised)));
  }
  return notes;
}

}  // namespace hcasim::scenarios::iser
