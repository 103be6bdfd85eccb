#include "models/hca/key_rules.h"

#include "sim/invariant.h"

namespace hcasim::hca {
namespace {

using enum KeyFault;

constexpr std::uint32_t smallest_page_shift = 9;
constexpr std::uint32_t largest_page_shift = 31;

bool is_allocated_to(const KeyEntry& entry, Key key) {
  return entry.state != KeyState::invalid && with_tag(entry.key, 0) == with_tag(key, 0);
}

// Written without `start + length`, which may wrap.
bool covers(const KeyEntry& entry, std::uint64_t address, std::uint64_t length) {
  return address >= entry.start && length <= entry.length &&
         address - entry.start <= entry.length - length;
}

bool is_tied_to_another_qp(const KeyEntry& entry, KeyUser user) {
  return entry.kind == KeyKind::window_type_2 && entry.state == KeyState::valid &&
         entry.qpn != user.qpn;
}

bool has_remote_rights(const KeyEntry& entry) {
  return (entry.access & remote_rights) != Access::none;
}

bool can_be_invalidated(const KeyEntry& entry, KeyRules rules) {
  if (entry.is_window()) return entry.kind == KeyKind::window_type_2 || rules == KeyRules::iwarp;
  if (entry.fast_register) return true;
  return rules == KeyRules::iwarp && (has_remote_rights(entry) || entry.state == KeyState::free);
}

Access rights_for(KeyUse use) {
  switch (use) {
    case KeyUse::local_write: return Access::local_write;
    case KeyUse::remote_read: return Access::remote_read;
    case KeyUse::remote_write: return Access::remote_write;
    case KeyUse::remote_atomic: return Access::remote_atomic;
    default: return Access::none;
  }
}

}  // namespace

KeyVerdict check_access(const KeyEntry& entry, KeyUser user, KeyUse use, const Sge& range) {
  const bool is_local = use == KeyUse::local_read || use == KeyUse::local_write;
  if (!is_allocated_to(entry, range.key)) return unknown_key;
  if (entry.state != KeyState::valid) return not_valid;
  if (entry.is_window() && !entry.is_bound_window()) return not_valid;
  if (entry.key != range.key) return stale_tag;
  if (entry.is_window() && is_local) return window_as_lkey;
  if (entry.pd != user.pd) return wrong_domain;
  if (is_tied_to_another_qp(entry, user)) return wrong_qp;
  if (!allows(entry.access, rights_for(use))) return not_permitted;
  if (!covers(entry, range.address, range.length)) return out_of_bounds;
  return std::nullopt;
}

KeyVerdict check_window(const KeyEntry& window, KeyUser user, const Bind& bind) {
  const bool type_2 = bind.type == WindowType::two;
  if (!is_allocated_to(window, bind.window)) return unknown_key;
  if (!window.is_window()) return not_a_window;
  if (type_2 != (window.kind == KeyKind::window_type_2)) return wrong_window_type;
  if (window.pd != user.pd) return wrong_domain;
  if (type_2 && window.state == KeyState::valid) return still_valid;
  if (type_2 && bind.length == 0) return empty_type_2_bind;
  if (!type_2 && bind.zero_based) return zero_based_type_1;
  return std::nullopt;
}

KeyVerdict check_parent(const KeyEntry& region, KeyUser user, const Bind& bind) {
  if (!is_allocated_to(region, bind.region)) return unknown_key;
  if (region.is_window()) return not_a_region;
  if (region.state != KeyState::valid) return not_valid;
  if (region.key != bind.region) return stale_tag;
  if (region.pd != user.pd) return wrong_domain;
  if (!allows(region.access, Access::mw_bind)) return binding_not_permitted;
  if (needs_local_write(bind.access) && !allows(region.access, Access::local_write)) {
    return region_not_writable;
  }
  if (region.zero_based) return region_zero_based;
  if (!covers(region, bind.address, bind.length)) return out_of_bounds;
  return std::nullopt;
}

// The window takes a copy of its region's translation, so an access needs only the one entry.
KeyEntry bound(KeyEntry window, const KeyEntry& region, KeyUser user, const Bind& bind) {
  window.state = KeyState::valid;
  window.key = bind.window;
  window.access = bind.access & remote_rights;
  window.start = bind.zero_based ? 0 : bind.address;
  window.length = bind.length;
  window.parent = region.key;
  window.qpn = bind.type == WindowType::two ? user.qpn : Qpn{};

  window.physical = region.physical;
  window.bus_offset = region.physical ? region.bus_offset + bind.address - window.start : 0;
  window.pages = region.pages;
  if (!region.physical && has_usable_page_size(region.pages)) {
    const std::uint64_t offset = region.pages.first_byte_offset + (bind.address - region.start);
    const std::uint64_t page = offset >> region.pages.page_shift;
    if (region.pages.two_level) {
      window.pages.pages_skipped += static_cast<std::uint32_t>(page);
    } else {
      window.pages.first_translation += page;
    }
    window.pages.first_byte_offset =
        static_cast<std::uint32_t>(offset - (page << region.pages.page_shift));
  }
  return window;
}

std::optional<std::uint32_t> page_count(const FastRegister& request) {
  if (request.page_shift < smallest_page_shift || request.page_shift > largest_page_shift) {
    return std::nullopt;
  }
  const PageList pages{.first_byte_offset = request.first_byte_offset,
                       .page_shift = static_cast<std::uint8_t>(request.page_shift)};
  const std::uint64_t count = pages_spanned(pages, request.length);
  const std::uint32_t most =
      request.source == PageSource::list ? max_page_list_entries : UINT32_MAX;
  if (request.first_byte_offset >> request.page_shift != 0 || count > most) {
    return std::nullopt;
  }
  return static_cast<std::uint32_t>(count);
}

std::uint32_t pages_to_copy(const FastRegister& request) {
  return request.source == PageSource::list ? page_count(request).value_or(0) : 0;
}

KeyVerdict check_fast_register(const KeyEntry& region, KeyUser user, const FastRegister& request) {
  const std::optional<std::uint32_t> pages = page_count(request);
  if (!is_allocated_to(region, request.key)) return unknown_key;
  if (region.is_window() || !region.fast_register) return not_a_fast_region;
  if (region.pd != user.pd) return wrong_domain;
  if (region.state == KeyState::valid) return still_valid;
  if (!pages || *pages > region.max_pages) return bad_page_list;
  if (needs_local_write(request.access) && !allows(request.access, Access::local_write)) {
    return KeyFault::remote_write_alone;
  }
  return std::nullopt;
}

KeyEntry fast_registered(KeyEntry region, const FastRegister& request) {
  region.state = KeyState::valid;
  region.key = request.key;
  region.access = request.access;
  region.start = request.start;
  region.length = request.length;
  region.pages.first_byte_offset = request.first_byte_offset;
  region.pages.page_shift = static_cast<std::uint8_t>(request.page_shift);
  if (request.source == PageSource::list) return region;

  region.zero_based = request.zero_based;
  region.pages.first_translation = request.first_translation;
  region.pages.two_level = request.two_level;
  region.physical = request.source == PageSource::contiguous;
  region.bus_offset =
      region.physical ? raw(request.first_page) + request.first_byte_offset - request.start : 0;
  return region;
}

KeyVerdict check_invalidate(const KeyEntry& entry, KeyUser user, KeyUse use, Key key,
                            KeyRules rules) {
  if (!is_allocated_to(entry, key)) return unknown_key;
  if (!can_be_invalidated(entry, rules)) return cannot_be_invalidated;
  if (entry.key != key) return stale_tag;
  if (entry.pd != user.pd) return wrong_domain;
  if (is_tied_to_another_qp(entry, user)) return wrong_qp;
  if (!entry.is_window() && entry.windows != 0) return windows_bound;
  if (rules == KeyRules::iwarp && use == KeyUse::remote_invalidate && entry.length != 0 &&
      !has_remote_rights(entry)) {
    return no_remote_rights;
  }
  return std::nullopt;
}

KeyEntry emptied(KeyEntry entry) {
  if (entry.kind != KeyKind::window_type_1) entry.state = KeyState::free;
  entry.access = Access::none;
  entry.start = 0;
  entry.length = 0;
  entry.parent = Key{};
  entry.qpn = Qpn{};
  return entry;
}

bool has_usable_page_size(const PageList& pages) {
  return pages.page_shift >= smallest_page_shift && pages.page_shift <= largest_page_shift;
}

std::uint64_t pages_spanned(const PageList& pages, std::uint64_t length) {
  if (length == 0 || !has_usable_page_size(pages)) return 0;
  const std::uint64_t page_size = std::uint64_t{1} << pages.page_shift;
  return length / page_size + divide_up(length % page_size + pages.first_byte_offset, page_size);
}

std::string_view describe(KeyFault fault) {
  switch (fault) {
    case unknown_key: return "no region or window has that key";
    case stale_tag: return "its tag is not the current one";
    case not_valid: return "the key is not valid";
    case wrong_domain: return "it belongs to another protection domain than the QP";
    case wrong_qp: return "the window is bound through another QP";
    case window_as_lkey: return "a window's key is not an lkey";
    case not_permitted: return "the key does not grant that access";
    case out_of_bounds: return "the range is not within what the key covers";
    case page_not_present: return "the page has no translation";
    case not_a_window: return "it is not a window's key";
    case wrong_window_type: return "the window is of the other type";
    case still_valid: return "the key is still valid, and must be invalidated first";
    case empty_type_2_bind: return "a type 2 window cannot be bound to zero bytes";
    case zero_based_type_1: return "a type 1 window cannot be zero-based";
    case not_a_region: return "it is not a region's key";
    case binding_not_permitted: return "the region does not grant mw_bind";
    case region_not_writable: return "a writable window needs local_write on its region";
    case region_zero_based: return "a window cannot be bound to a zero-based region";
    case qp_not_privileged: return "only a privileged QP may fast-register";
    case not_a_fast_region: return "the key was not allocated for fast registration";
    case bad_page_list: return "the pages do not fit the region's page list";
    case remote_write_alone: return "remote_write and remote_atomic need local_write";
    case cannot_be_invalidated: return "an ordinary region or type 1 window cannot be invalidated";
    case windows_bound: return "windows are still bound to the region";
    case no_remote_rights: return "a peer can invalidate only a key with remote rights";
  }
  broken_invariant("a key fault is of a known kind");
}

std::string_view describe(KeyUse use) {
  switch (use) {
    case KeyUse::local_read: return "local read";
    case KeyUse::local_write: return "local write";
    case KeyUse::remote_read: return "remote read";
    case KeyUse::remote_write: return "remote write";
    case KeyUse::remote_atomic: return "remote atomic";
    case KeyUse::bind: return "bind";
    case KeyUse::bind_to: return "bind of a window";
    case KeyUse::fast_register: return "fast registration";
    case KeyUse::local_invalidate: return "local invalidate";
    case KeyUse::remote_invalidate: return "remote invalidate";
  }
  broken_invariant("a key is put to a known use");
}

}  // namespace hcasim::hca
