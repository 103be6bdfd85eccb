#include "fabric/fault_injector.h"

#include <algorithm>
#include <utility>

#include "fabric/framing.h"
#include "sim/invariant.h"
#include "sim/queue.h"
#include "sim/stage.h"

namespace hcasim::fabric {
namespace {

constexpr std::uint64_t first_random_stream = 0xfa17'0000;

}  // namespace

// Holds late packets and copies, then sends them down the link that they were meant for.
class FaultInjector::Detour final : public sim::Stage {
 public:
  Detour(sim::Scheduler& scheduler, Link& link)
      : Stage{scheduler, Clock::continuous()}, link_{link} {
    link.add_sender(*this);
  }

  void hold(Packet packet, Time release) {
    std::size_t place = held_.size();
    while (place > 0 && held_[place - 1].release > release) --place;
    held_.insert(place, {std::move(packet), release});
    wake();
  }

 private:
  struct Held {
    Packet packet;
    Time release;
  };

  void tick(Time now) override {
    if (next_wake() > now) return;
    link_.send(std::move(held_.front().packet));
    held_.pop();
  }

  Time next_wake() const override {
    if (held_.empty()) return never;
    return std::max(held_.front().release, link_.can_send_at(held_.front().packet));
  }

  Link& link_;
  sim::Queue<Held> held_;
};

FaultInjector::FaultInjector(sim::Simulation& simulation, std::uint64_t seed)
    : simulation_{simulation}, seed_{seed} {}

FaultInjector::~FaultInjector() = default;

void FaultInjector::arm(std::span<const Fault> faults) {
  armed_at_ = simulation_.now();
  faults_.clear();
  for (const Fault& fault : faults) {
    faults_.push_back({fault, sim::Random{seed_, first_random_stream + faults_.size()}});
  }
}

std::optional<Strike> FaultInjector::judge(Lid from, const Packet& packet) {
  if (faults_.empty()) return std::nullopt;
  const Candidate candidate{from, framing::destination_of(packet), framing::kind_of(packet)};
  std::optional<Strike> verdict;
  for (Armed& armed : faults_) {
    const std::optional<Strike> strike = apply(armed, candidate);
    if (strike && (!verdict || strike->mishap == Mishap::drop)) verdict = strike;
  }
  return verdict;
}

bool FaultInjector::Candidate::matches(const PacketFilter& filter) const {
  return filter.from.value_or(from) == from && filter.to.value_or(to) == to &&
         (!filter.kind || filter.kind == kind);
}

std::optional<Strike> FaultInjector::apply(Armed& armed, const Candidate& candidate) const {
  if (const auto* nth = std::get_if<NthPacketFault>(&armed.fault)) {
    if (!candidate.matches(nth->filter) || ++armed.matches != nth->nth) return std::nullopt;
    return Strike{nth->mishap, nth->delay};
  }
  if (const auto* random = std::get_if<RandomFault>(&armed.fault)) {
    if (!candidate.matches(random->filter) || !armed.random.chance(random->rate))
      return std::nullopt;
    return Strike{random->mishap, random->delay};
  }
  const auto& down = std::get<LinkDownFault>(armed.fault);
  const Time down_for = simulation_.now() - armed_at_ - down.at;
  const bool crosses = !down.node || down.node == candidate.from || down.node == candidate.to;
  if (!crosses || down_for < Time{0} || down_for >= down.duration) return std::nullopt;
  return Strike{Mishap::drop};
}

Time FaultInjector::inflict(Strike strike, Lid from, Link& link, Packet&& packet) {
  const Time release = simulation_.now() + strike.delay;
  switch (strike.mishap) {
    case Mishap::drop: return link.lose(packet);
    case Mishap::corrupt: packet.corrupt = true; return link.send(std::move(packet));
    case Mishap::duplicate:
      detour(from, link).hold(packet, release);
      return link.send(std::move(packet));
    case Mishap::delay: detour(from, link).hold(packet, release); return link.lose(packet);
  }
  broken_invariant("a mishap is of a known kind");
}

FaultInjector::Detour& FaultInjector::detour(Lid from, Link& link) {
  std::unique_ptr<Detour>& detour = detours_[from];
  if (!detour) detour = std::make_unique<Detour>(simulation_.scheduler, link);
  return *detour;
}

}  // namespace hcasim::fabric
