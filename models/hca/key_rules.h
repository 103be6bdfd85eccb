#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "models/hca/descriptors.h"
#include "models/hca/key_entry.h"

// The rules of keys, as plain functions. A check returns the first rule that is broken.
namespace hcasim::hca {

enum class KeyFault : std::uint8_t {
  unknown_key,
  stale_tag,
  not_valid,
  wrong_domain,
  wrong_qp,
  window_as_lkey,
  not_permitted,
  out_of_bounds,
  page_not_present,
  // Binds.
  not_a_window,
  wrong_window_type,
  still_valid,
  empty_type_2_bind,
  zero_based_type_1,
  not_a_region,
  binding_not_permitted,
  region_not_writable,
  region_zero_based,
  // Fast registration and invalidation.
  qp_not_privileged,
  not_a_fast_region,
  bad_page_list,
  remote_write_alone,
  cannot_be_invalidated,
  windows_bound,
  no_remote_rights,
};
// A clause that completes "refused because ...".
std::string_view describe(KeyFault fault);

using KeyVerdict = std::optional<KeyFault>;

// The QP through which a key is used.
struct KeyUser {
  Qpn qpn{};
  Pd pd{};
};

// What a key is presented for.
enum class KeyUse : std::uint8_t {
  local_read,
  local_write,
  remote_read,
  remote_write,
  remote_atomic,
  bind,     // as the window
  bind_to,  // as the region
  fast_register,
  local_invalidate,
  remote_invalidate,
};
std::string_view describe(KeyUse use);

struct KeyRefusal {
  KeyUse use{};
  KeyFault fault{};
};

// Whose rules of invalidation apply. Under iWARP's, an ordinary region with remote rights and a
// type 1 window can be invalidated too, and a peer can invalidate only a key with remote rights.
enum class KeyRules : std::uint8_t { infiniband, iwarp };

// `use` is one of the five that reach memory.
KeyVerdict check_access(const KeyEntry& entry, KeyUser user, KeyUse use, const Sge& range);

KeyVerdict check_window(const KeyEntry& window, KeyUser user, const Bind& bind);
// Not for an unbind, which names no region.
KeyVerdict check_parent(const KeyEntry& region, KeyUser user, const Bind& bind);
KeyEntry bound(KeyEntry window, const KeyEntry& region, KeyUser user, const Bind& bind);

// A page list that the card copies is read in one burst.
inline constexpr std::uint32_t max_page_list_entries = 512;
// Nothing if the page size or the range makes no sense.
std::optional<std::uint32_t> page_count(const FastRegister& request);
std::uint32_t pages_to_copy(const FastRegister& request);
KeyVerdict check_fast_register(const KeyEntry& region, KeyUser user, const FastRegister& request);
KeyEntry fast_registered(KeyEntry region, const FastRegister& request);

KeyVerdict check_invalidate(const KeyEntry& entry, KeyUser user, KeyUse use, Key key,
                            KeyRules rules);
// The entry, reaching no memory. A type 1 window stays valid, and anything else becomes free.
KeyEntry emptied(KeyEntry entry);

bool has_usable_page_size(const PageList& pages);
// How many translations cover `length` bytes of a page list.
std::uint64_t pages_spanned(const PageList& pages, std::uint64_t length);

}  // namespace hcasim::hca
