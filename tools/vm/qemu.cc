#include "tools/vm/qemu.h"

#include <fmt/format.h>
#include <unistd.h>

#include <string_view>

#include "tools/exec/program_file.h"
#include "tools/exec/status.h"

namespace hcasim::tools::vm {
namespace {

constexpr const char* qemu_name = "qemu-system-x86_64";
constexpr std::size_t longest_command_line = 2047;

// x86-64-v2, and a source of randomness that spares the kernel a wait.
constexpr const char* processor = "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+rdrand";

std::string kernel_command_line(const Machine& machine) {
  std::string line = fmt::format(
      "console=ttyS0 loglevel=5 "
      "panic=-1 "                     // with -no-reboot, a panic ends QEMU
      "no_timer_check tsc=reliable "  // a busy host would fail these checks
      "tsc_early_khz={} "  // and spoil its calibration, so that the guest's clock would race
      "mitigations=off cryptomgr.notests init_on_alloc=0 {}",  // each is slow to emulate
      machine.tsc_khz, fmt::join(machine.kernel_arguments, " "));
  if (line.size() <= longest_command_line) return line;
  throw ExecError{fmt::format("--append makes the kernel's command line longer than {} bytes",
                              longest_command_line)};
}

void add(Command& command, const std::vector<std::string>& words) {
  command.arguments.insert(command.arguments.end(), words.begin(), words.end());
}

void add_socket(Command& command, std::string_view name, int descriptor) {
  add(command, {"-chardev", fmt::format("socket,id={},fd={}", name, descriptor)});
  command.descriptors[descriptor] = descriptor;
}

void add_stream(Command& command, std::string_view name, int descriptor) {
  add_socket(command, name, descriptor);
  add(command, {"-device", fmt::format("virtserialport,chardev={0},name={0}", name)});
}

// The plain serial ports work from the kernel's first moment. The virtio ones are faster, and pass
// any byte.
void add_ports(Command& command, const Ports& ports) {
  add_socket(command, "console", ports.console);
  add_socket(command, "reports", ports.reports);
  add(command, {"-serial", "chardev:console", "-serial", "chardev:reports"});
  add(command, {"-device", "virtio-serial-pci,max_ports=4"});
  add_stream(command, "stdin", ports.input);
  add_stream(command, "stdout", ports.output);
  add_stream(command, "stderr", ports.errors);
  command.descriptors[STDOUT_FILENO] = ports.own_messages;
  command.descriptors[STDERR_FILENO] = ports.own_messages;
}

}  // namespace

std::filesystem::path find_qemu() {
  try {
    return search_path(qemu_name);
  } catch (const ExecError&) {
    throw ExecError{fmt::format(
        "vm needs QEMU, and {} is not on PATH. On Debian, install qemu-system-x86", qemu_name)};
  }
}

Command qemu_command(const Machine& machine, const Ports& ports) {
  Command command{machine.qemu, {qemu_name}};
  add(command,
      {"-nodefaults", "-no-user-config", "-no-reboot", "-nic", "none", "-display", "none"});
  add(command, {"-accel", "tcg", "-cpu", processor, "-smp", "1"});
  add(command, {"-machine", "q35,memory-backend=ram,sata=off,smbus=off,i8042=off"});
  add(command, {"-m", fmt::format("{}M", machine.memory_mib), "-object",
                fmt::format("memory-backend-memfd,id=ram,size={}M,share=on", machine.memory_mib)});
  add(command, {"-kernel", machine.kernel, "-initrd", machine.initramfs, "-append",
                kernel_command_line(machine)});
  // QEMU itself refuses writes, so nothing that the guest does can change that.
  add(command,
      {"-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap"});
  add_ports(command, ports);
  add(command, machine.card_arguments);
  for (const int descriptor : machine.card_descriptors)
    command.descriptors[descriptor] = descriptor;
  return command;
}

}  // namespace hcasim::tools::vm
