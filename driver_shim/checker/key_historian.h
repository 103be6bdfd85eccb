#pragma once

#include <boost/circular_buffer.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "models/hca/events.h"
#include "models/hca/iwarp/failures.h"

namespace hcasim::checker {

// Remembers what has happened to keys, so that it can say why a card refused one: the check that
// failed, the access, the cycle, and who gave and invalidated the key and when.
//
// It keeps the last few changes of each key-table entry and one refusal for each QP, so its memory
// does not grow with the length of a run.
class KeyHistorian {
 public:
  static constexpr std::size_t changes_kept = 6;
  static constexpr std::size_t most_refusals_shown = 4;

  // The probes must not emit once the historian is gone.
  void watch(hca::Lid lid, std::string node_name, Clock clock, hca::Probes& probes);
  // For an iWARP card that is being watched. A Terminate that no key explains is a refusal too.
  void watch(hca::Lid lid, sim::Probe<hca::iwarp::Terminated>& terminations);
  // Also tells each QP's story to `listener`, at the moment of the refusal.
  void narrate_to(std::function<void(const std::string&)> listener) {
    listener_ = std::move(listener);
  }

  // What explanations call these, beside their numbers. A key is named as soon as it is
  // made, and the name holds for its entry of the table, whichever bits of a key select that.
  void name_qp(hca::Lid lid, hca::Qpn qpn, std::string name);
  void name_newest_key(hca::Lid lid, std::string name);
  const std::map<hca::Qpn, std::string>& qp_names(hca::Lid lid) const {
    return cards_.at(lid).qp_names;
  }
  // By index in the table.
  const std::map<std::uint32_t, std::string>& key_names(hca::Lid lid) const {
    return cards_.at(lid).key_names;
  }
  // Times and cycles count from here. Anything earlier is said to have happened during set-up.
  void count_time_from(Time origin) { origin_ = origin; }

  // Each gives whole lines, or nothing if nothing was refused. A QP's story is its first refusal
  // since it was reset: on a reliable connection, that is the cause of whatever followed.
  std::string explain(hca::Lid lid, hca::Qpn qpn) const;
  std::string explain(hca::Lid lid) const;
  std::string explain() const;

 private:
  // Of one entry of the key table, which objects hold in turn.
  struct History {
    // Leaves out the earlier objects, if the key is the present one's.
    void narrow_to(hca::Key key);

    boost::circular_buffer<hca::KeyChanged> changes;
    std::uint64_t total = 0;
    std::uint64_t before_installation = 0;  // how many of the total were of earlier objects
  };
  struct Refusal {
    hca::KeyRefused event;
    History history;  // as it stood then
  };
  struct Card {
    std::string name;
    Clock clock = Clock::continuous();
    std::map<hca::Qpn, std::string> qp_names;
    std::map<std::uint32_t, std::string> key_names;  // by index
    std::uint32_t last_installed = 0;
    std::unordered_map<std::uint32_t, History> histories;
    std::map<hca::Qpn, Refusal> refusals;
    std::map<hca::Qpn, hca::iwarp::Terminated> terminations;  // of QPs with no refused key
  };

  static void record(Card& card, const hca::KeyChanged& event);
  void record(Card& card, const hca::KeyRefused& event) const;

  void tell_refusals(const Card& card, std::vector<std::string>& stories) const;
  std::string tell(const Card& card, const Refusal& refusal) const;
  std::string tell(const Card& card, const hca::iwarp::Terminated& event) const;
  std::string tell(const Card& card, const hca::KeyChanged& event) const;
  std::string when(const Card& card, Time time) const;
  std::string node_name(hca::Lid lid) const;

  std::map<hca::Lid, Card> cards_;
  std::function<void(const std::string&)> listener_;
  Time origin_{};
};

}  // namespace hcasim::checker
