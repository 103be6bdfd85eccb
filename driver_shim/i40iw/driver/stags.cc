#include "driver_shim/i40iw/driver/stags.h"

#include <algorithm>
#include <limits>

#include "driver_shim/i40iw/driver/description.h"
#include "driver_shim/verbs/limits.h"
#include "driver_shim/verbs/page_layout.h"
#include "models/host/pages.h"

namespace hcasim::i40iw::driver {
namespace {

using Pages = std::span<const host::BusAddress>;

// Linux draws the key, and the bits of the index that lie above the table, at random. Multiplying
// by an odd number scatters them as well, and the same way in every run.
Key stag_for(std::uint32_t slot, std::uint32_t serial) {
  constexpr std::uint32_t slot_bits = (HostTables::stag_entries - 1) << 8;
  return Key{(serial * 0x9e37'79b1U & ~slot_bits) | slot << 8};
}

bool is_contiguous(Pages pages, std::uint8_t log_page_size) {
  const auto jumps = [&](host::BusAddress page, host::BusAddress next) {
    return next != page + (std::uint64_t{1} << log_page_size);
  };
  return std::ranges::adjacent_find(pages, jumps) == pages.end();
}

// In large pages if the memory allows it.
verbs::PageLayout layout_of(Pages host_pages, std::uint64_t iova) {
  verbs::PageLayout layout;
  if (verbs::with_largest_pages(host_pages, iova).log_page_size >= log_large_page) {
    layout.log_page_size = log_large_page;
  }
  const std::uint64_t size = std::uint64_t{1} << layout.log_page_size;
  for (const host::BusAddress page : host_pages) {
    const std::uint64_t within = raw(page) % size;
    if (layout.pages.empty() || within == 0)
      layout.pages.push_back(host::BusAddress{raw(page) - within});
  }
  return layout;
}

hca::KeyEntry region_entry(Pd pd, Access access, std::uint64_t iova, std::uint64_t length,
                           std::uint8_t log_page_size) {
  const auto first_byte = static_cast<std::uint32_t>(iova % (std::uint64_t{1} << log_page_size));
  return {.state = hca::KeyState::valid,
          .pd = pd,
          .access = access_of(rights_of(access)),
          .start = iova,
          .length = length,
          .pages = {.first_byte_offset = first_byte, .page_shift = log_page_size}};
}

// A key command waits out its cache misses, and any reads under the old key.
template <typename Attempt>
Errno run_key_command(Core& core, Attempt attempt) {
  return core.command([&](hca::Engine& engine) {
    while (true) {
      const hca::KeyCommandResult result = attempt(engine);
      sim::sleep_until(result.at);
      if (result.status != hca::CommandStatus::again) return errno_of(result.status);
    }
  });
}

}  // namespace

Stags::Stags(Core& core) : core_{core}, slots_{first_stag, HostTables::stag_entries} {}

Result<Key> Stags::register_region(const verbs::RegionSpec& spec) {
  if (!core_.owners.has(spec.pd) || !verbs::is_valid_access(spec.access) ||
      !verbs::is_valid_place(spec) || spec.length == 0 ||
      spec.length > core_.attributes.max_mr_size) {
    return Errno::einval;
  }
  host::AddressSpace& memory = core_.owners.memory_of(spec.pd);
  const host::Pin use =
      verbs::lets_card_write(spec.access) ? host::Pin::writable : host::Pin::read_only;
  const auto host_pages = memory.pin(spec.address, spec.length, use);
  if (!host_pages) return Errno::efault;
  const verbs::PageLayout layout = layout_of(*host_pages, spec.iova);
  return install_pages(
      region_entry(spec.pd, spec.access, spec.iova, spec.length, layout.log_page_size),
      layout.pages, {&memory, spec.address, spec.length});
}

Result<Key> Stags::register_physical_region(const verbs::PhysicalRegionSpec& spec) {
  if (!core_.owners.has(spec.pd) || !verbs::is_valid_access(spec.access) ||
      !verbs::is_valid_range(spec.iova, spec.length) || !page_size_of(spec.log_page_size) ||
      !verbs::is_valid_page_list(spec)) {
    return Errno::einval;
  }
  return install_pages(
      region_entry(spec.pd, spec.access, spec.iova, spec.length, spec.log_page_size), spec.pages,
      {});
}

Result<Key> Stags::register_dma_region(Pd pd, Access access) {
  if (!core_.owners.has(pd) || !verbs::is_valid_access(access)) return Errno::einval;
  hca::KeyEntry entry =
      region_entry(pd, access, 0, std::numeric_limits<std::uint64_t>::max(), log_small_page);
  entry.physical = true;
  return install(entry, {});
}

Result<Key> Stags::alloc_fast_region(Pd pd, std::uint32_t max_pages) {
  if (!core_.attributes.memory_extensions) return Errno::eopnotsupp;
  if (!core_.owners.has(pd) || max_pages == 0 || max_pages > core_.attributes.max_fast_reg_pages) {
    return Errno::einval;
  }
  const Result<PblRoom> room = core_.pbles.allocate(max_pages);
  if (!room) return room.error();
  return install(
      {.state = hca::KeyState::free, .pd = pd, .fast_register = true, .max_pages = max_pages},
      {.room = *room});
}

Result<Key> Stags::alloc_window(Pd pd, hca::WindowType type) {
  if (type == hca::WindowType::two && !core_.attributes.type_2_windows) return Errno::eopnotsupp;
  if (!core_.owners.has(pd)) return Errno::einval;
  if (type == hca::WindowType::one) {
    return install({.state = hca::KeyState::valid, .kind = hca::KeyKind::window_type_1, .pd = pd},
                   {});
  }
  return install({.state = hca::KeyState::free, .kind = hca::KeyKind::window_type_2, .pd = pd}, {});
}

// Where nothing can be written, the WQE goes out all the same, and the card refuses it.
Pbl Stags::map_fast_region(Key key, Pages pages) {
  if (pages.empty()) return {};
  if (pages.size() == 1) return {.first_page = pages.front()};
  const auto found = records_.find(hca::with_tag(key, 0));
  if (found == records_.end() || pages.size() > found->second.entry.max_pages) {
    return {.level = PblLevel::flat, .first_page = pages.front()};
  }
  return core_.pbles.fill(found->second.holding.room, pages);
}

Result<Key> Stags::install_pages(hca::KeyEntry entry, Pages pages, Holding holding) {
  if (is_contiguous(pages, entry.pages.page_shift)) {
    entry.physical = true;
    entry.bus_offset = raw(pages.front()) + entry.pages.first_byte_offset - entry.start;
    return install(entry, holding);
  }
  const Result<PblRoom> room = core_.pbles.allocate(pages.size());
  if (!room) {
    core_.release(holding);
    return room.error();
  }
  holding.room = *room;
  const Pbl pbl = core_.pbles.fill(holding.room, pages);
  entry.pages.first_translation = pbl.index;
  entry.pages.two_level = pbl.level == PblLevel::two_level;
  return install(entry, holding);
}

Result<Key> Stags::install(hca::KeyEntry entry, const Holding& holding) {
  const std::optional<std::uint32_t> slot =
      core_.health() == Errno::ok ? slots_.allocate() : std::nullopt;
  if (!slot) {
    core_.release(holding);
    return core_.health() == Errno::ok ? Errno::enomem : Errno::eio;
  }
  entry.key = stag_for(*slot, ++issued_);
  const Errno outcome =
      run_key_command(core_, [&](hca::Engine& engine) { return engine.install_key(*slot, entry); });
  invariant(outcome == Errno::ok, "the card takes an STag in a slot that the driver has free");
  records_.emplace(hca::with_tag(entry.key, 0),
                   Record{core_.owners.owner_of(entry.pd), entry, holding});
  core_.owners.hold(entry.pd);
  return entry.key;
}

Errno Stags::remove(Key key, bool is_window) {
  const auto found = records_.find(hca::with_tag(key, 0));
  if (found == records_.end() || found->second.entry.is_window() != is_window) return Errno::einval;
  const std::uint32_t slot = HostTables::stag_slot(key);
  const Errno outcome =
      run_key_command(core_, [&](hca::Engine& engine) { return engine.remove_key(slot); });
  if (outcome == Errno::ebusy) return outcome;
  core_.release(found->second.holding);
  core_.owners.release(found->second.entry.pd);
  slots_.free(slot);
  records_.erase(found);
  return Errno::ok;
}

void Stags::destroy_all(ContextId context) {
  const auto is_window = [this](Key key) { return records_.at(key).entry.is_window(); };
  std::vector<Key> keys = verbs::owned_by(context, records_);
  std::stable_partition(keys.begin(), keys.end(), is_window);
  for (const Key key : keys) {
    invariant(remove(key, is_window(key)) == Errno::ok, "windows go before their regions");
  }
}

}  // namespace hcasim::i40iw::driver
