#include "driver_shim/hosting/preload/run.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>

#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/system.h"

namespace hcasim::hosting::preload {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Copied, because programs clear their environment, or write a title over it.
struct Environment {
  Path folder{};
  std::size_t folder_length = 0;
  bool loopback = false;
};
constinit Environment environment;

void read_environment() {
  environment.loopback = variable(protocol::loopback_variable) == "1";
  environment.folder_length =
      variable(protocol::folder_variable).copy(environment.folder.data(), PATH_MAX - 1);
}

[[gnu::constructor]] void read_environment_at_load() { read_environment(); }

const protocol::Status* map_status() {
  Path path;
  std::snprintf(path.data(), path.size(), "%.4000s/%s", run_folder().data(), protocol::status_name);
  const int file = open_directly(path.data(), O_RDONLY);
  void* page = HCASIM_NEXT(mmap)(nullptr, sizeof(protocol::Status), PROT_READ, MAP_SHARED, file, 0);
  if (page == MAP_FAILED) give_up("the simulator has gone");
  close_directly(file);
  return static_cast<const protocol::Status*>(page);
}

bool is_debugged() {
  if (is_under_valgrind()) return true;
  std::array<char, 1024> buffer;
  const std::string_view status = read_file("/proc/self/status", buffer);
  return !status.empty() && status.find("TracerPid:\t0\n") == std::string_view::npos;
}

Capture choose_capture() {
  const std::string_view choice = variable(protocol::capture_variable);
  if (choice == "trap") return Capture::trap;
  if (choice == "wrap") return Capture::wrap;
  if (!choice.empty()) give_up("HCASIM_CAPTURE must be trap or wrap");
  return is_debugged() ? Capture::wrap : Capture::trap;
}

}  // namespace

std::string_view run_folder() {
  // Another library's constructor may get here before ours has run.
  if (environment.folder_length == 0) read_environment();
  return {environment.folder.data(), environment.folder_length};
}

const protocol::Status& run_status() {
  static const protocol::Status* const status = map_status();
  return *status;
}

bool binds_to_loopback() { return is_hosted() && environment.loopback; }

bool is_under_valgrind() {
  return variable("LD_PRELOAD").find("vgpreload") != std::string_view::npos;
}

Capture capture() {
  static const Capture chosen = choose_capture();
  return chosen;
}

// AddressSanitizer refuses to start behind another library unless it is told that this is meant.
extern "C" const char* asan_options_hook() { return "verify_asan_link_order=0"; }
HCASIM_INTERPOSE(__asan_default_options, asan_options_hook);

}  // namespace hcasim::hosting::preload
