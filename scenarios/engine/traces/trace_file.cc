#include "scenarios/engine/traces/trace_file.h"

#include <cerrno>
#include <system_error>

namespace hcasim::scenarios::traces {

TraceFile::TraceFile(std::filesystem::path path)
    : path_{std::move(path)}, file_{path_, std::ios::binary} {
  note_failure();
  check();
}

void TraceFile::check() const {
  if (error_ == 0) return;
  throw std::system_error{error_, std::generic_category(), "cannot write " + path_.string()};
}

void TraceFile::close() {
  flush();
  file_.close();
  note_failure();
  check();
}

void TraceFile::flush() {
  file_.write(buffer_.data(), std::ssize(buffer_));
  note_failure();
  buffer_.clear();
}

void TraceFile::note_failure() {
  if (file_.fail() && error_ == 0) error_ = errno != 0 ? errno : EIO;
}

}  // namespace hcasim::scenarios::traces
