#pragma once

#include <unistd.h>

#include <string>
#include <utility>

namespace hcasim::hosting {

// Owns one of the simulator's file descriptors, or none.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{other.release()} {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  // Holds none if the file cannot be opened.
  static Descriptor open(const std::string& path, int flags);

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

  // All of a file, from its start. Empty after an error.
  std::string text() const;

 private:
  int number_ = -1;
};

// Throws std::system_error with errno. `action` completes "cannot ...".
[[noreturn]] void throw_errno(const std::string& action);

}  // namespace hcasim::hosting
