#include "driver_shim/hosting/preload/instructions.h"

#include <array>
#include <cstring>

namespace hcasim::hosting::preload {
namespace {

// In the order of their numbers in an instruction.
constexpr std::array general_registers{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                       REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                       REG_R12, REG_R13, REG_R14, REG_R15};

constexpr std::uint8_t operand_size_prefix = 0x66;
constexpr std::uint8_t two_byte_opcode = 0x0f;
constexpr std::uint8_t mov_register = 0x89;
constexpr std::uint8_t mov_immediate = 0xc7;
constexpr std::uint8_t mov_byte_register = 0x88;
constexpr std::uint8_t mov_byte_immediate = 0xc6;
constexpr std::uint8_t movnti = 0xc3;
constexpr std::uint8_t rex_wide = 0x08;
constexpr std::uint8_t rex_register = 0x04;

const std::uint8_t* next_instruction(const mcontext_t& machine) {
  return reinterpret_cast<const std::uint8_t*>(machine.gregs[REG_RIP]);
}

// The ModRM byte, with the SIB byte and displacement that it calls for.
std::size_t memory_operand_bytes(const std::uint8_t* operand) {
  const int mode = operand[0] >> 6;
  const bool has_sib = (operand[0] & 7) == 4;
  const int base = (has_sib ? operand[1] : operand[0]) & 7;
  const std::size_t bytes = has_sib ? 2 : 1;
  if (mode == 1) return bytes + 1;
  return mode == 2 || base == 5 ? bytes + 4 : bytes;
}

std::uint64_t source_register(const mcontext_t& machine, std::uint8_t rex, std::uint8_t modrm,
                              std::size_t size) {
  const int number = (modrm >> 3 & 7) | ((rex & rex_register) != 0 ? 8 : 0);
  const bool is_high_byte = size == 1 && rex == 0 && number >= 4;  // ah, ch, dh or bh
  if (is_high_byte) return machine.gregs[general_registers[number - 4]] >> 8;
  return machine.gregs[general_registers[number]];
}

bool is_rdtscp(const std::uint8_t* code) {
  return code[0] == two_byte_opcode && code[1] == 0x01 && code[2] == 0xf9;
}

}  // namespace

std::optional<DecodedStore> decode_store(const mcontext_t& machine) {
  const std::uint8_t* code = next_instruction(machine);
  DecodedStore store{.size = 4};
  if (*code == operand_size_prefix) {
    store.size = 2;
    ++code;
  }
  const std::uint8_t rex = (*code & 0xf0) == 0x40 ? *code++ : 0;
  if ((rex & rex_wide) != 0) store.size = 8;

  std::uint8_t opcode = *code++;
  if (opcode == two_byte_opcode && *code++ == movnti) opcode = mov_register;
  if (opcode == mov_byte_register || opcode == mov_byte_immediate) store.size = 1;

  if (opcode == mov_register || opcode == mov_byte_register) {
    store.value = source_register(machine, rex, *code, store.size);
    code += memory_operand_bytes(code);
  } else if (opcode == mov_immediate || opcode == mov_byte_immediate) {
    code += memory_operand_bytes(code);
    const std::size_t bytes = store.size == 8 ? 4 : store.size;
    std::int32_t immediate = 0;
    std::memcpy(&immediate, code, bytes);
    store.value = std::int64_t{immediate};
    code += bytes;
  } else {
    return std::nullopt;
  }
  store.value &= ~std::uint64_t{0} >> (64 - 8 * store.size);
  store.instruction_bytes = code - next_instruction(machine);
  return store;
}

void skip_instruction(mcontext_t& machine, std::size_t bytes) {
  machine.gregs[REG_RIP] += static_cast<greg_t>(bytes);
}

bool is_counter_read(const mcontext_t& machine) {
  const std::uint8_t* code = next_instruction(machine);
  return (code[0] == two_byte_opcode && code[1] == 0x31) || is_rdtscp(code);
}

void finish_counter_read(mcontext_t& machine, std::uint64_t cycles) {
  const bool gives_processor = is_rdtscp(next_instruction(machine));
  machine.gregs[REG_RAX] = static_cast<std::uint32_t>(cycles);
  machine.gregs[REG_RDX] = static_cast<std::uint32_t>(cycles >> 32);
  if (gives_processor) machine.gregs[REG_RCX] = 0;
  skip_instruction(machine, gives_processor ? 3 : 2);
}

bool is_unsafe_to_step(const mcontext_t& machine) {
  const std::uint8_t* code = next_instruction(machine);
  return code[0] == 0x9c || (code[0] == two_byte_opcode && code[1] == 0x05);
}

void set_single_step(mcontext_t& machine, bool enabled) {
  constexpr greg_t trap_flag = 0x100;
  greg_t& flags = machine.gregs[REG_EFL];
  flags = enabled ? flags | trap_flag : flags & ~trap_flag;
}

}  // namespace hcasim::hosting::preload
