#include "tools/vm/console_report.h"

#include <fmt/format.h>

#include <cstdio>

#include "sim/bytes.h"
#include "tools/base/printable.h"
#include "tools/exec/status.h"
#include "tools/output/out_folder.h"

namespace hcasim::tools::vm {

ConsoleReport::ConsoleReport(const VmArguments& arguments) : arguments_{arguments} {
  if (!arguments.report.out) return;
  file_.emplace(point_folder(*arguments.report.out, 0) / console_name,
                Draft::Folder::made_if_needed);
}

void ConsoleReport::take(std::string_view line) {
  const std::string text = fmt::format("{}\n", line);
  if (file_) file_->write(text);
  if (arguments_.console) std::fputs(printable(text).c_str(), stderr);
  console_.take(line);
  if (warnings_.size() == console_.warnings().size()) return;
  warnings_.push_back("the guest's kernel reported: " + printable(console_.warnings().back()));
  tell_user(warnings_.back());
}

GuestEnd ConsoleReport::conclude(GuestEnd end) {
  using Cause = GuestEnd::Cause;
  if (end.cause == Cause::guest_stopped && console_.panic()) {
    end.failure = "the guest's kernel panicked: " + *console_.panic();
  }
  if (end.cause == Cause::command_ended) {
    show("the kernel's first report, in full", console_.first_warning());
  } else if (end.cause != Cause::signal) {
    if (end.cause != Cause::output_lost) {
      show("the end of the guest's console", {console_.tail().begin(), console_.tail().end()});
    }
    tell_user(printable(end.failure.value()));
  }
  if (arguments_.report.strict && end.status == 0 && !warnings_.empty()) {
    end.status = raw(ExecStatus::findings);
    end.failure = warnings_.front();
  }
  if (file_) file_->commit();
  return end;
}

void ConsoleReport::show(std::string_view title, const std::vector<std::string>& lines) const {
  if (arguments_.console || lines.empty()) return;
  tell_user(printable(fmt::format("{}:\n  {}", title, fmt::join(lines, "\n  "))));
}

}  // namespace hcasim::tools::vm
