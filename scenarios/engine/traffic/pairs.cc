#include "scenarios/engine/traffic/pairs.h"

#include <utility>

#include "sim/random.h"

namespace hcasim::scenarios::traffic {
namespace {

constexpr std::uint64_t permutation_stream = 0x7065'726d;

std::vector<Pair> permutation(const TrafficSettings& settings, std::uint64_t seed) {
  sim::Random random{seed, permutation_stream};
  std::vector<NodeIndex> peers = settings.to;
  const std::size_t count = peers.size();
  for (std::size_t left = count; left > 1; --left) {
    std::swap(peers[left - 1], peers[random.below(left)]);
  }
  // A node that has drawn itself trades with its neighbour, which cannot leave either with itself.
  for (std::size_t index = 0; index < count; ++index) {
    if (peers[index] == settings.from[index]) std::swap(peers[index], peers[(index + 1) % count]);
  }
  std::vector<Pair> pairs;
  for (std::size_t index = 0; index < count; ++index) {
    pairs.push_back({settings.from[index], peers[index]});
  }
  return pairs;
}

// Each requester starts at a different peer, so that they do not all move from one to the next
// together.
std::vector<Pair> all_to_all(const TrafficSettings& settings) {
  std::vector<Pair> pairs;
  for (std::size_t index = 0; index < settings.from.size(); ++index) {
    for (std::size_t step = 0; step < settings.to.size(); ++step) {
      const NodeIndex peer = settings.to[(index + step) % settings.to.size()];
      if (peer != settings.from[index]) pairs.push_back({settings.from[index], peer});
    }
  }
  return pairs;
}

}  // namespace

std::vector<Pair> pairs_of(const TrafficSettings& settings, std::uint64_t seed) {
  return settings.pattern == TrafficPattern::permutation ? permutation(settings, seed)
                                                         : all_to_all(settings);
}

}  // namespace hcasim::scenarios::traffic
