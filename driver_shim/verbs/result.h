#pragma once

#include <cerrno>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "sim/invariant.h"
#include "sim/names.h"

namespace hcasim::verbs {

// What a verb returns, with the value that Linux gives.
enum class [[nodiscard]] Errno{
    ok = 0,
    eperm = EPERM,
    enoent = ENOENT,
    eio = EIO,
    enxio = ENXIO,
    ebadf = EBADF,
    eagain = EAGAIN,
    enomem = ENOMEM,
    efault = EFAULT,
    ebusy = EBUSY,
    einval = EINVAL,
    enfile = ENFILE,
    enospc = ENOSPC,
    enosys = ENOSYS,
    enodev = ENODEV,
    enodata = ENODATA,
    eafnosupport = EAFNOSUPPORT,
    eaddrnotavail = EADDRNOTAVAIL,
    eisconn = EISCONN,
    eopnotsupp = EOPNOTSUPP,
    eaddrinuse = EADDRINUSE,
    etimedout = ETIMEDOUT,
    econnrefused = ECONNREFUSED,
};
sim::Names<Errno> names(Errno);

// A verb failed for a caller that cannot go on without it.
class Error : public std::runtime_error {
 public:
  // `action` completes "cannot ...".
  Error(Errno code, std::string_view action);
  Errno code() const { return code_; }

 private:
  Errno code_;
};

inline void require(Errno outcome, std::string_view action) {
  if (outcome != Errno::ok) throw Error{outcome, action};
}

// A value, or the reason that there is none.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_{std::move(value)} {}  // NOLINT(google-explicit-constructor)
  Result(Errno error) : error_{error} {          // NOLINT(google-explicit-constructor)
    invariant(error != Errno::ok, "a result without a value has a reason");
  }

  explicit operator bool() const { return error_ == Errno::ok; }
  Errno error() const { return error_; }
  T& operator*() { return value_.value(); }
  const T& operator*() const { return value_.value(); }
  T* operator->() { return &value_.value(); }
  const T* operator->() const { return &value_.value(); }

 private:
  std::optional<T> value_;
  Errno error_ = Errno::ok;
};

template <typename T>
T require(Result<T> result, std::string_view action) {
  require(result.error(), action);
  return std::move(*result);
}

}  // namespace hcasim::verbs
