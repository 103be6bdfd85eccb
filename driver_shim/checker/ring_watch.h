#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "driver_shim/verbs/observations.h"
#include "sim/number_map.h"

namespace hcasim::checker {

// Which CQ's ring, if any, a write by the card has landed in.
class RingWatch {
 public:
  // The ring of a resize may not be pinned yet. It is found once it has been.
  void add(hca::Cqn cqn, const verbs::ProgramMemory& memory, host::VirtualAddress buffer,
           std::uint64_t bytes);
  void remove(hca::Cqn cqn, host::VirtualAddress buffer);
  std::optional<hca::Cqn> owner_of(host::BusAddress address);

 private:
  // The part of a ring that lies in one page.
  struct Piece {
    hca::Cqn cqn{};
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };

  struct Unpinned {
    hca::Cqn cqn{};
    const verbs::ProgramMemory* memory = nullptr;
    host::VirtualAddress buffer{};
    std::uint64_t bytes = 0;
  };

  std::vector<Unpinned> unpinned_;
  sim::NumberMap<std::uint64_t, std::vector<Piece>> pieces_;  // by bus page, newest first
  std::map<std::pair<hca::Cqn, host::VirtualAddress>, std::vector<std::uint64_t>> pages_;
};

}  // namespace hcasim::checker
