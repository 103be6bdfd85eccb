#pragma once

#include <deque>
#include <span>
#include <vector>

#include "scenarios/engine/iser/key_pool.h"

namespace hcasim::scenarios::iser {

// FMRs, which the CPU maps and unmaps with no work request. An unmapping ends with a command that
// syncs the card, so the pool has spare FMRs, and unmaps all the used ones when none is left.
class FmrPool final : public KeyPool {
 public:
  FmrPool(verbs::Context& context, const IserSettings& settings);

  PooledKey& take(const DataRange& data, Chain& chain, Trail& trail) override;
  void invalidate(PooledKey& key, Chain& chain, Trail& trail) override;
  void give_back(PooledKey& key) override;

 private:
  void unmap(std::span<PooledKey* const> batch, Trail& trail);

  verbs::Driver& driver_;
  std::deque<PooledKey> keys_;
  std::vector<PooledKey*> unmapped_;
  std::vector<PooledKey*> used_;
  // These two are kept for their room.
  std::vector<host::BusAddress> pages_;
  std::vector<hca::Key> batch_keys_;
};

}  // namespace hcasim::scenarios::iser
