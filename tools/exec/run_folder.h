#pragma once

#include <filesystem>

namespace hcasim::tools {

// A temporary folder that only this user can enter, for one run's socket and sysfs tree.
class RunFolder {
 public:
  RunFolder();  // throws ExecError
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder() { remove(); }

  const std::filesystem::path& path() const { return path_; }
  // A name for the library that LD_PRELOAD can hold, which has no way to quote a space or a colon.
  std::filesystem::path loadable(const std::filesystem::path& library) const;
  void remove() const;

 private:
  std::filesystem::path path_;
};

}  // namespace hcasim::tools
