#pragma once

#include <cerrno>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <system_error>

namespace hcasim::tools {

// What `hcasim exec` and `hcasim vm` exit with when the status is not the program's. The last four
// are those of timeout(1).
enum class ExecStatus {
  findings = 1,
  timed_out = 124,
  own_failure = 125,
  cannot_run = 126,
  not_found = 127
};

class ExecError : public std::runtime_error {
 public:
  explicit ExecError(const std::string& cause, ExecStatus status = ExecStatus::own_failure)
      : std::runtime_error{cause}, status_{status} {}

  ExecStatus status() const { return status_; }

 private:
  ExecStatus status_;
};

// Passes on the result of a system call, unless it is a failure.
template <typename Result>
Result checked(Result result, const char* failure) {
  if (result < 0) throw std::system_error{errno, std::generic_category(), failure};
  return result;
}

// Programs share standard error, so this is one write. It does not mind if the stream is gone.
inline void tell_user(const std::string& text) {
  std::fputs(("hcasim: " + text + (text.ends_with('\n') ? "" : "\n")).c_str(), stderr);
}

// What `action` returns or, once the user has been told, the status for what it throws.
template <typename Action>
int status_of(Action action) {
  try {
    return action();
  } catch (const ExecError& error) {
    tell_user(error.what());
    return static_cast<int>(error.status());
  } catch (const std::exception& error) {
    tell_user(error.what());
    return static_cast<int>(ExecStatus::own_failure);
  }
}

}  // namespace hcasim::tools
