#include "driver_shim/checker/key_historian.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/invariant.h"

namespace hcasim::checker {
namespace {

using hca::KeyChange;
using hca::KeyFault;

template <typename Id>
std::string with_name(std::string number, const std::map<Id, std::string>& names, Id id) {
  const auto name = names.find(id);
  return name == names.end() ? std::move(number) : fmt::format("{} ({})", number, name->second);
}

std::string describe_qp(hca::Qpn qpn, const std::map<hca::Qpn, std::string>& names) {
  return with_name(fmt::format("QP {:#x}", raw(qpn)), names, qpn);
}

std::string describe_rights(hca::Access access) {
  using enum hca::Access;
  std::vector<std::string_view> rights;
  for (const hca::Access right : {local_write, remote_write, remote_read, remote_atomic, mw_bind}) {
    if (hca::allows(access, right)) rights.push_back(sim::name_of(right));
  }
  return fmt::format("[{}]", fmt::join(rights, ", "));
}

std::string describe_range(std::uint64_t address, std::uint64_t length) {
  return fmt::format("{} B at {:#x}", length, address);
}

std::string describe_grant(const hca::KeyEntry& entry) {
  return fmt::format("{}, access {}", describe_range(entry.start, entry.length),
                     describe_rights(entry.access));
}

std::string describe_installation(const hca::KeyEntry& entry) {
  if (entry.kind == hca::KeyKind::window_type_1) return "allocated as a type 1 window";
  if (entry.kind == hca::KeyKind::window_type_2) return "allocated as a type 2 window";
  if (entry.state == hca::KeyState::free) return "allocated for fast registration";
  return fmt::format("registered with tag {:#04x}: {}", hca::tag_of(entry.key),
                     describe_grant(entry));
}

// The two things that the failed check compared, where the rest of the story does not show them.
std::string describe_mismatch(const hca::KeyRefused& event, const std::string& binding_qp) {
  switch (event.fault) {
    case KeyFault::stale_tag:
      return fmt::format("the tag is {:#04x}, and the current one is {:#04x}",
                         hca::tag_of(event.key), hca::tag_of(event.entry.key));
    case KeyFault::wrong_domain:
      return fmt::format("the key is in protection domain {}, and the QP in {}",
                         raw(event.entry.pd), raw(event.user.pd));
    case KeyFault::wrong_qp: return "the window was bound through " + binding_qp;
    case KeyFault::out_of_bounds:
    case KeyFault::not_permitted: return "the key grants " + describe_grant(event.entry);
    default: return {};
  }
}

std::string join_some(std::vector<std::string> stories) {
  constexpr std::size_t most = KeyHistorian::most_refusals_shown;
  if (const std::size_t count = stories.size(); count > most) {
    stories.resize(most);
    stories.push_back(fmt::format("and there were refusals on {} more QPs\n", count - most));
  }
  return fmt::format("{}", fmt::join(stories, ""));
}

}  // namespace

void KeyHistorian::watch(hca::Lid lid, std::string node_name, Clock clock, hca::Probes& probes) {
  Card& card = cards_[lid];
  card.name = std::move(node_name);
  card.clock = clock;
  probes.key_changed.attach([&card](const hca::KeyChanged& event) { record(card, event); });
  probes.key_refused.attach([this, &card](const hca::KeyRefused& event) { record(card, event); });
  probes.qp_state_changed.attach([&card](const hca::QpStateChanged& event) {
    if (event.to != hca::QpState::reset) return;
    card.refusals.erase(event.qpn);
    card.terminations.erase(event.qpn);
  });
}

void KeyHistorian::watch(hca::Lid lid, sim::Probe<hca::iwarp::Terminated>& terminations) {
  Card& card = cards_.at(lid);
  terminations.attach([this, &card](const hca::iwarp::Terminated& event) {
    if (card.refusals.contains(event.qpn)) return;
    card.terminations.insert_or_assign(event.qpn, event);
    if (listener_) listener_(tell(card, event));
  });
}

void KeyHistorian::name_qp(hca::Lid lid, hca::Qpn qpn, std::string name) {
  cards_.at(lid).qp_names[qpn] = std::move(name);
}

void KeyHistorian::name_newest_key(hca::Lid lid, std::string name) {
  Card& card = cards_.at(lid);
  card.key_names[card.last_installed] = std::move(name);
}

void KeyHistorian::History::narrow_to(hca::Key key) {
  const std::uint64_t own = total - before_installation;
  const auto first = changes.end() - static_cast<std::ptrdiff_t>(std::min(own, changes.size()));
  const auto gave_it = [key](const hca::KeyChanged& change) { return change.entry.key == key; };
  if (std::none_of(first, changes.end(), gave_it)) return;
  changes.erase(changes.begin(), first);
  total = own;
}

void KeyHistorian::record(Card& card, const hca::KeyChanged& event) {
  History& history = card.histories[event.index];
  if (event.change == KeyChange::installed) {
    history.before_installation = history.total;
    card.last_installed = event.index;
  }
  // Most keys are registered and never change, and there may be half a million.
  if (history.total < 2) history.changes.set_capacity(history.total == 0 ? 1 : changes_kept);
  history.changes.push_back(event);
  ++history.total;
}

void KeyHistorian::record(Card& card, const hca::KeyRefused& event) const {
  const auto known = card.histories.find(event.index);
  const auto [refusal, is_first] = card.refusals.try_emplace(
      event.user.qpn, Refusal{event, known == card.histories.end() ? History() : known->second});
  if (!is_first) return;
  refusal->second.history.narrow_to(event.key);
  if (listener_) listener_(tell(card, refusal->second));
}

std::string KeyHistorian::explain(hca::Lid lid, hca::Qpn qpn) const {
  const Card& card = cards_.at(lid);
  const auto termination = card.terminations.find(qpn);
  if (termination != card.terminations.end()) return tell(card, termination->second);
  const auto refusal = card.refusals.find(qpn);
  return refusal == card.refusals.end() ? std::string{} : tell(card, refusal->second);
}

std::string KeyHistorian::explain(hca::Lid lid) const {
  std::vector<std::string> stories;
  tell_refusals(cards_.at(lid), stories);
  return join_some(std::move(stories));
}

std::string KeyHistorian::explain() const {
  std::vector<std::string> stories;
  for (const auto& [lid, card] : cards_) tell_refusals(card, stories);
  return join_some(std::move(stories));
}

void KeyHistorian::tell_refusals(const Card& card, std::vector<std::string>& stories) const {
  for (const auto& [qpn, refusal] : card.refusals) stories.push_back(tell(card, refusal));
  for (const auto& [qpn, event] : card.terminations) stories.push_back(tell(card, event));
}

std::string KeyHistorian::tell(const Card& card, const hca::iwarp::Terminated& event) const {
  return fmt::format("{} terminated a connection because {}\n  {}: on {}\n", card.name,
                     hca::iwarp::describe(event.failure), when(card, event.time),
                     describe_qp(event.qpn, card.qp_names));
}

std::string KeyHistorian::tell(const Card& card, const Refusal& refusal) const {
  const hca::KeyRefused& event = refusal.event;
  const std::string key =
      with_name(fmt::format("{:#010x}", raw(event.key)), card.key_names, event.index);
  std::string text =
      fmt::format("{} refused key {} because {}\n", card.name, key, hca::describe(event.fault));
  text += fmt::format("  {}: presented for {}{} through {}\n", when(card, event.time),
                      hca::describe(event.use),
                      event.length == 0 ? "" : " of " + describe_range(event.address, event.length),
                      describe_qp(event.user.qpn, card.qp_names));
  if (event.duplicate) {
    text +=
        "  the request was a duplicate of one that had already been answered: a card repeats a "
        "read, and checks its key again\n";
  }
  const std::string mismatch =
      describe_mismatch(event, describe_qp(event.entry.qpn, card.qp_names));
  if (!mismatch.empty()) text += fmt::format("  {}\n", mismatch);

  const History& history = refusal.history;
  if (history.total == 0) return text + "  this card has never given out such a key\n";
  text += history.total == history.changes.size()
              ? "  the key's history:\n"
              : fmt::format("  the last {} of the key's {} changes:\n", history.changes.size(),
                            history.total);
  for (const hca::KeyChanged& change : history.changes) {
    text += fmt::format("    {}: {}\n", when(card, change.time), tell(card, change));
  }
  return text;
}

std::string KeyHistorian::tell(const Card& card, const hca::KeyChanged& event) const {
  const std::string qp = describe_qp(event.qpn, card.qp_names);
  const std::uint8_t tag = hca::tag_of(event.entry.key);
  switch (event.change) {
    case KeyChange::installed: return describe_installation(event.entry);
    case KeyChange::removed: return "deregistered or deallocated by the driver";
    case KeyChange::bound:
      return fmt::format("bound with tag {:#04x} by {}: {}", tag, qp, describe_grant(event.entry));
    case KeyChange::unbound: return fmt::format("unbound with tag {:#04x} by {}", tag, qp);
    case KeyChange::fast_registered:
      return fmt::format("fast-registered with tag {:#04x} by {}: {}", tag, qp,
                         describe_grant(event.entry));
    case KeyChange::invalidated_locally: return "invalidated by a local invalidate on " + qp;
    case KeyChange::invalidated_remotely:
      return fmt::format("invalidated by a send-with-invalidate from {} to {}",
                         node_name(event.peer), qp);
    case KeyChange::mapped:
      return fmt::format("mapped as {:#010x} by the driver: {}", raw(event.entry.key),
                         describe_grant(event.entry));
    case KeyChange::unmapped: return "unmapped by the driver";
  }
  broken_invariant("every change of a key has its words");
}

std::string KeyHistorian::when(const Card& card, Time time) const {
  if (time < origin_) return "during set-up";
  return fmt::format("at {:.3f} us, cycle {}", to_microseconds(time - origin_),
                     card.clock.cycle_at(time) - card.clock.cycle_at(origin_));
}

std::string KeyHistorian::node_name(hca::Lid lid) const {
  const auto card = cards_.find(lid);
  return card == cards_.end() ? fmt::format("LID {}", raw(lid)) : card->second.name;
}

}  // namespace hcasim::checker
