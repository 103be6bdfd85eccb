#include "scenarios/engine/iser/notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/units.h"

namespace hcasim::scenarios::iser {
namespace {

std::string_view share(const Meter& meter, Mapping mapping) {
  return meter.ios(mapping) == meter.ios() ? "any I/O" : "some I/Os";
}

// What `describe` says of the agreements, each text once.
template <typename Describe>
std::vector<std::string> distinct(std::span<const Agreement> agreements, Describe describe) {
  std::vector<std::string> texts;
  for (const Agreement& agreement : agreements) {
    std::string text = describe(agreement);
    if (std::ranges::count(texts, text) == 0) texts.push_back(std::move(text));
  }
  return texts;
}

// Empty if the initiator got the policy that it asked for.
std::string why_not_remote(const NodeSpec& target, const IserSettings& settings,
                           const Agreement& agreement) {
  if (agreement.invalidation == settings.invalidation) return {};
  if (agreement.offered_remote_invalidation) {
    return fmt::format("the card of {} lacks the memory management extensions", target.name);
  }
  if (agreement.registration == Registration::fmr) return "an FMR cannot be invalidated";
  return "the initiator offers it only with always_register";
}

std::vector<std::string> explain_fallbacks(const NodeSpec& target, const IserSettings& settings,
                                           std::span<const Agreement> agreements) {
  const std::vector<std::string> causes = distinct(
      agreements, [&](const Agreement& each) { return why_not_remote(target, settings, each); });
  const bool all_alike = causes.size() == 1;
  std::vector<std::string> notes;
  for (const std::string& cause : causes) {
    if (cause.empty()) continue;
    notes.push_back(fmt::format("Remote invalidation was not negotiated{}, because {}. {} used {}.",
                                all_alike ? "" : " for some initiators", cause,
                                all_alike ? "The run" : "They",
                                sim::name_of(Invalidation::local_deferred)));
  }
  return notes;
}

std::string how_fmrs_end(const IserSettings& settings) {
  const std::string when = settings.invalidation == Invalidation::local_awaited
                               ? "before each I/O completes"
                               : fmt::format("in batches of at least {}", settings.fmr_batch);
  return fmt::format(
      "With FMR there is no invalidate request. The CPU unmaps keys and syncs the card {}.", when);
}

}  // namespace

std::vector<Negotiated> describe_agreements(std::span<const Agreement> agreements) {
  const auto values = [agreements](auto describe) {
    return fmt::format("{}", fmt::join(distinct(agreements, describe), " and "));
  };
  const auto policy = [](const Agreement& each) {
    return std::string{sim::name_of(each.invalidation)};
  };
  const auto immediate = [](const Agreement& each) {
    return sim::format_size(each.immediate_bytes);
  };
  const auto depth = [](const Agreement& each) {
    return std::to_string(each.target_initiator_depth);
  };
  return {{"invalidation", values(policy)},
          {"immediate_data", values(immediate)},
          {"initiator_depth", values(depth)}};
}

std::vector<std::string> explain_policy(const Scenario& scenario, const IserSettings& settings,
                                        std::span<const Agreement> agreements, const Meter& meter) {
  std::vector<std::string> notes =
      explain_fallbacks(scenario.nodes[raw(settings.target)], settings, agreements);
  const bool registered = meter.ios(Mapping::advertised) + meter.ios(Mapping::unadvertised) > 0;
  const bool any_fmr =
      std::ranges::count(agreements, Registration::fmr, &Agreement::registration) > 0;
  const bool any_remote =
      std::ranges::count(agreements, Invalidation::remote, &Agreement::invalidation) > 0;
  if (any_fmr && registered) notes.push_back(how_fmrs_end(settings));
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
  if (meter.ios(Mapping::unadvertised) > 0 && any_remote) {
    notes.push_back(fmt::format(
        "Remote invalidation had no effect on {}: a write this small goes whole as immediate data "
        "and advertises no key. Its key is invalidated locally, at its next use.",
        share(meter, Mapping::unadvertised)));
  }
  return notes;
}

}  // namespace hcasim::scenarios::iser
