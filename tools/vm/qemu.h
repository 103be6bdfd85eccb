#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "tools/exec/launcher.h"

namespace hcasim::tools::vm {

struct Machine {
  std::filesystem::path qemu;
  std::filesystem::path kernel;
  std::filesystem::path initramfs;
  std::uint64_t memory_mib = 0;
  std::uint64_t tsc_khz = 0;
  std::vector<std::string> kernel_arguments;
  // What puts the cards in, and the descriptors that it names.
  std::vector<std::string> card_arguments;
  std::vector<int> card_descriptors;
};

// QEMU's ends of the sockets.
struct Ports {
  int console = -1;
  int reports = -1;
  int input = -1;
  int output = -1;
  int errors = -1;
  int own_messages = -1;
};

// Throws ExecError, which names the package.
std::filesystem::path find_qemu();

// Throws ExecError if the kernel could not take all its arguments.
Command qemu_command(const Machine& machine, const Ports& ports);

}  // namespace hcasim::tools::vm
