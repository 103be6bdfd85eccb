#pragma once

#include <filesystem>

#include "tools/vm/vm.h"

namespace hcasim::tools::vm {

struct Origin;

// Makes what QEMU boots, in a run's folder. The script guest/prepare does most of that.
class Preparation {
 public:
  Preparation(const VmArguments& arguments, std::filesystem::path folder);  // throws ExecError
  Preparation(const Preparation&) = delete;
  Preparation& operator=(const Preparation&) = delete;
  ~Preparation() { tidy(); }

  // Gives 0, or the status to exit with. The user has been told of any failure.
  int run(const Origin& origin) const;
  // Removes what a killed script has left in the cache.
  void tidy() const;

  std::filesystem::path kernel() const { return folder_ / "kernel"; }
  std::filesystem::path initramfs() const { return folder_ / "initramfs"; }

 private:
  const VmArguments& arguments_;
  std::filesystem::path folder_;
  std::filesystem::path cache_;
  std::filesystem::path draft_;
};

}  // namespace hcasim::tools::vm
