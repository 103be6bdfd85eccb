#include "driver_shim/checker/ring_watch.h"

#include <algorithm>

#include "models/host/pages.h"

namespace hcasim::checker {

void RingWatch::add(hca::Cqn cqn, const verbs::ProgramMemory& memory, host::VirtualAddress buffer,
                    std::uint64_t bytes) {
  if (!memory.bus_address(buffer)) {
    unpinned_.push_back({cqn, &memory, buffer, bytes});
    return;
  }
  std::vector<std::uint64_t>& pages = pages_[{cqn, buffer}];
  for (std::uint64_t done = 0; done < bytes;) {
    const host::VirtualAddress address = buffer + done;
    const std::uint64_t length =
        std::min<std::uint64_t>(bytes - done, host::page_size - host::offset_in_page(address));
    if (const std::optional<host::BusAddress> start = memory.bus_address(address)) {
      pages.push_back(raw(*start) / host::page_size);
      std::vector<Piece>& pieces = pieces_[pages.back()];
      pieces.insert(pieces.begin(), Piece{cqn, raw(*start), raw(*start) + length});
    }
    done += length;
  }
}

void RingWatch::remove(hca::Cqn cqn, host::VirtualAddress buffer) {
  std::erase_if(unpinned_,
                [&](const Unpinned& each) { return each.cqn == cqn && each.buffer == buffer; });
  const auto ring = pages_.extract({cqn, buffer});
  if (ring.empty()) return;
  for (const std::uint64_t page : ring.mapped()) {
    std::vector<Piece>& pieces = pieces_[page];
    const auto piece = std::ranges::find(pieces, cqn, &Piece::cqn);
    if (piece != pieces.end()) pieces.erase(piece);
    if (pieces.empty()) pieces_.erase(page);
  }
}

std::optional<hca::Cqn> RingWatch::owner_of(host::BusAddress address) {
  for (const Unpinned& ring : std::exchange(unpinned_, {})) {
    add(ring.cqn, *ring.memory, ring.buffer, ring.bytes);
  }
  const std::vector<Piece>* const pieces = pieces_.find(raw(address) / host::page_size);
  if (pieces == nullptr) return std::nullopt;
  for (const Piece& piece : *pieces) {
    if (raw(address) >= piece.start && raw(address) < piece.end) return piece.cqn;
  }
  return std::nullopt;
}

}  // namespace hcasim::checker
