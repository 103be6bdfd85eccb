#pragma once

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <map>
#include <span>

#include "tests/support/bench.h"

namespace hcasim::test {

// A plain reference for one host's keys and memory, which runs a request at a time. It shares no
// code with the card, and knows nothing of packets, caches or time.
struct KeyModel {
  enum class Kind { fast_region, type_1, type_2 };

  struct Entry {
    Kind kind{};
    hca::Key key{};
    bool live = false;
    std::uint64_t start = 0;   // what requests call the first byte
    std::uint64_t offset = 0;  // where that is in `memory`
    std::uint64_t length = 0;
    hca::Access rights = hca::Access::none;
    std::size_t qp = 0;
  };

  Entry* find(hca::Key key) {
    const auto found = entries.find(hca::with_tag(key, 0));
    return found == entries.end() ? nullptr : &found->second;
  }

  // Empty if the key does not allow it.
  std::span<std::uint8_t> reach(const verbs::Sge& range, hca::Access right, std::size_t qp) {
    const Entry* entry = find(range.lkey);
    if (entry == nullptr || !entry->live || entry->key != range.lkey) return {};
    const bool is_remote = (right & hca::remote_rights) != hca::Access::none;
    if (entry->kind != Kind::fast_region && !is_remote) return {};
    if (entry->kind == Kind::type_2 && entry->qp != qp) return {};
    if (!allows(entry->rights, right) || range.address < entry->start) return {};
    const std::uint64_t within = range.address - entry->start;
    if (within + range.length > entry->length) return {};
    return std::span{memory}.subspan(entry->offset + within, range.length);
  }

  // A bind or a fast registration.
  bool grant(const Entry& wanted) {
    Entry* entry = find(wanted.key);
    if (entry->live && entry->kind != Kind::type_1) return false;
    *entry = wanted;
    return true;
  }

  bool invalidate(hca::Key key, std::size_t qp) {
    Entry* entry = find(key);
    if (entry == nullptr || entry->key != key) return false;
    if (entry->kind == Kind::type_1 && !is_iwarp) return false;
    if (entry->live && entry->kind == Kind::type_2 && entry->qp != qp) return false;
    entry->live = false;
    return true;
  }

  // Between `near`, in this host's memory, and `far`, in its peer's.
  static void transfer(const verbs::SendRequest& request, bool by_owner,
                       std::span<std::uint8_t> near, std::span<std::uint8_t> far) {
    const bool outwards = (request.opcode == hca::Opcode::rdma_write) == by_owner;
    std::ranges::copy(outwards ? near : far, (outwards ? far : near).begin());
    if (request.opcode != hca::Opcode::fetch_add) return;
    const std::uint64_t old = boost::endian::load_little_u64(near.data());
    boost::endian::store_little_u64(near.data(), old + request.swap_or_add);
  }

  bool is_iwarp = false;
  std::map<hca::Key, Entry> entries;  // by the key with tag 0
  ByteVector memory;
};

}  // namespace hcasim::test
