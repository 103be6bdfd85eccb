#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <utility>

namespace hcasim::scenarios::traces {

// Text on its way to a file. Printing never throws, because it happens deep inside the models:
// the first failure is kept for check() and close(). Failures are std::system_error.
class TraceFile {
 public:
  explicit TraceFile(std::filesystem::path path);

  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender{buffer_}, format, std::forward<Args>(args)...);
    if (buffer_.size() >= buffer_bytes) flush();
  }

  void check() const;
  void close();

 private:
  static constexpr std::size_t buffer_bytes = 65'536;

  void flush();
  void note_failure();

  std::filesystem::path path_;
  std::ofstream file_;
  fmt::memory_buffer buffer_;
  int error_ = 0;  // errno of the first failure
};

}  // namespace hcasim::scenarios::traces
