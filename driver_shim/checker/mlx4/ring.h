#pragma once

#include <cstdint>

#include "driver_shim/checker/inspector.h"

namespace hcasim::mlx4::inspection {

using checker::Fields;
using checker::RawBytes;
using checker::Rule;
using verbs::QueueId;
using verbs::QueueKind;

inline ConstBytes view(const RawBytes& bytes) { return {bytes.data(), bytes.size()}; }

template <typename Layout>
Layout read_as(const verbs::ProgramMemory& memory, host::VirtualAddress address) {
  Layout layout;
  memory.read(address, layout.bytes);
  return layout;
}

// A queue's slots in the program's memory. Counters run freely, and wrap onto the slots.
struct Ring {
  std::uint32_t slot_of(std::uint32_t counter) const { return counter & (entries - 1); }
  host::VirtualAddress address_of(std::uint32_t counter) const {
    return base + std::uint64_t{slot_of(counter)} * stride;
  }
  bool holds(std::uint64_t address) const {
    return address - raw(base) < std::uint64_t{entries} * stride;
  }

  RawBytes read(std::uint32_t counter) const {
    RawBytes bytes(stride, boost::container::default_init);
    memory->read(address_of(counter), {bytes.data(), bytes.size()});
    return bytes;
  }
  std::vector<std::uint8_t> read_all() const {
    std::vector<std::uint8_t> bytes(std::size_t{entries} * stride);
    memory->read(base, bytes);
    return bytes;
  }

  const verbs::ProgramMemory* memory = nullptr;
  host::VirtualAddress base{};
  std::uint32_t entries = 0;  // a power of two
  std::uint32_t stride = 0;
};

// A broken rule, found by code that knows no queue.
struct Flaw {
  Rule rule{};
  std::string message;
  std::string expected;
  std::string field;  // the name of the one to mark
};

// Reports the flaws of one queue.
struct Witness {
  void report(Flaw flaw, std::optional<std::uint32_t> slot = {}, Fields fields = {}) const {
    reporter->report({.rule = flaw.rule,
                      .queue = queue,
                      .slot = slot,
                      .message = std::move(flaw.message),
                      .expected = std::move(flaw.expected),
                      .fields = checker::marked(std::move(fields), flaw.field)});
  }

  checker::Reporter* reporter = nullptr;
  QueueId queue;
};

}  // namespace hcasim::mlx4::inspection
