#pragma once

// The little of x86-64 that the traps need.

#include <ucontext.h>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace hcasim::hosting::preload {

struct DecodedStore {
  std::uint64_t value = 0;
  std::size_t size = 0;
  std::size_t instruction_bytes = 0;
};

// The instruction about to run, if it is a `mov` or `movnti` of an integer to memory.
std::optional<DecodedStore> decode_store(const mcontext_t& machine);

void skip_instruction(mcontext_t& machine, std::size_t bytes);

bool is_counter_read(const mcontext_t& machine);

// Carries out that `rdtsc` or `rdtscp`.
void finish_counter_read(mcontext_t& machine, std::uint64_t cycles);

// A system call could block SIGTRAP or block for good, and `pushf` would keep the trap flag.
bool is_unsafe_to_step(const mcontext_t& machine);

void set_single_step(mcontext_t& machine, bool enabled);

}  // namespace hcasim::hosting::preload
