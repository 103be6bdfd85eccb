#pragma once

#include <poll.h>
#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <string>

#include "tools/pool/point_pool.h"
#include "tools/pool/watchdog.h"

namespace hcasim::tools {

// One point's process, seen from the parent. It ends with this object, or with the parent.
class PointProcess {
 public:
  PointProcess(const PointTask& task, std::size_t index, const PointLimits& limits);
  PointProcess(const PointProcess&) = delete;
  PointProcess& operator=(const PointProcess&) = delete;
  ~PointProcess();

  std::size_t index() const { return index_; }
  pollfd readable() const { return {.fd = pipe_, .events = POLLIN}; }

  // False once the child has no more to say.
  bool read_some();
  // Kills a child that has passed a limit, which closes its pipe.
  void enforce_limits();
  // Once it has no more to say. Throws FatalPointError if its task did.
  PointEnd finish();

 private:
  int reap();

  std::size_t index_;
  Watchdog watchdog_;
  pid_t pid_ = 0;
  int pipe_ = -1;
  std::string message_;
  std::optional<std::string> why_stopped_;
};

}  // namespace hcasim::tools
