#include "scenarios/engine/script/leftovers.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/engine/system.h"

namespace hcasim::scenarios {
namespace {

using Notes = std::vector<std::string>;

// The first error is the cause, and the rest are flushes.
void note_errors(const ScriptQp& qp, verbs::Cq& cq, std::string_view queue, Notes& notes) {
  try {
    while (const std::optional<verbs::Completion> completion = cq.poll()) {
      if (completion->status == verbs::Status::success) continue;
      notes.push_back(fmt::format("No step took a {} completion on {} with status {}.", queue,
                                  qp.spec.name, sim::name_of(completion->status)));
      return;
    }
  } catch (const verbs::Error& error) {
    notes.push_back(fmt::format("No step took a {} completion on {}, and the provider {}.", queue,
                                qp.spec.name, error.what()));
  }
}

void note_events(const Node& node, verbs::Context& context, Notes& notes) {
  std::vector<std::string_view> types;
  while (const std::optional<verbs::AsyncEvent> event = context.take_async_event()) {
    const std::string_view type = sim::name_of(event->type);
    if (std::ranges::count(types, type) == 0) types.push_back(type);
  }
  if (types.empty()) return;
  notes.push_back(fmt::format("No step took the event{} {} on {}.", types.size() > 1 ? "s" : "",
                              fmt::join(types, ", "), node.name()));
}

}  // namespace

Notes describe_leftovers(ScriptObjects& objects) {
  // An event is delivered only some time after its interrupt.
  Time delivery{};
  for (const auto& [node, context] : objects.contexts()) {
    delivery = std::max(delivery, context->cpu().interrupt);
  }
  sim::sleep_for(delivery);

  Notes notes;
  for (const ScriptQp& qp : objects.qps()) {
    note_errors(qp, qp.send_cq, "send", notes);
    note_errors(qp, qp.receive_cq, "receive", notes);
  }
  for (const auto& [node, context] : objects.contexts()) {
    note_events(objects.system().node(node), *context, notes);
  }
  return notes;
}

}  // namespace hcasim::scenarios
