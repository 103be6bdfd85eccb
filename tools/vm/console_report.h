#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/base/atomic_file.h"
#include "tools/vm/console.h"
#include "tools/vm/guest_run.h"
#include "tools/vm/vm.h"

namespace hcasim::tools::vm {

// What `hcasim vm` prints and keeps of the guest kernel's console.
class ConsoleReport {
 public:
  explicit ConsoleReport(const VmArguments& arguments);

  // Prints a warning's first line at once, since the guest may then hang.
  void take(std::string_view line);
  // Says why a guest failed, with its console, and writes the console's file. Gives the end as the
  // console explains it, and as --strict judges it.
  GuestEnd conclude(GuestEnd end);

  // A sentence for each of the kernel's warnings.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void show(std::string_view title, const std::vector<std::string>& lines) const;

  const VmArguments& arguments_;
  Console console_;
  std::vector<std::string> warnings_;
  std::optional<Draft> file_;
};

}  // namespace hcasim::tools::vm
