#include "driver_shim/verbs/result.h"

#include <array>
#include <string>
#include <system_error>

namespace hcasim::verbs {
namespace {

std::string describe(Errno code, std::string_view action) {
  return "cannot " + std::string{action} + ": " +
         std::generic_category().message(static_cast<int>(code)) + " (" +
         std::string{sim::name_of(code)} + ")";
}

}  // namespace

sim::Names<Errno> names(Errno /*unused*/) {
  using enum Errno;
  static constexpr auto table = std::to_array<sim::Name<Errno>>({
      {ok, "ok"},
      {eperm, "eperm"},
      {enoent, "enoent"},
      {eio, "eio"},
      {enxio, "enxio"},
      {ebadf, "ebadf"},
      {eagain, "eagain"},
      {enomem, "enomem"},
      {efault, "efault"},
      {ebusy, "ebusy"},
      {einval, "einval"},
      {enfile, "enfile"},
      {enospc, "enospc"},
      {enosys, "enosys"},
      {enodev, "enodev"},
      {enodata, "enodata"},
      {eafnosupport, "eafnosupport"},
      {eaddrnotavail, "eaddrnotavail"},
      {eisconn, "eisconn"},
      {eopnotsupp, "eopnotsupp"},
      {eaddrinuse, "eaddrinuse"},
      {etimedout, "etimedout"},
      {econnrefused, "econnrefused"},
  });
  return table;
}

Error::Error(Errno code, std::string_view action)
    : std::runtime_error{describe(code, action)}, code_{code} {}

}  // namespace hcasim::verbs
