#include "tools/output/format_line.h"

#include <fmt/format.h>

#include <charconv>

#include "tools/base/status.h"

namespace hcasim::tools {

std::string FileFormat::line() const { return fmt::format("hcasim {} {}\n", kind, version); }

bool FileFormat::accepts(std::string_view first_line, const std::filesystem::path& file) const {
  const std::string prefix = fmt::format("hcasim {} ", kind);
  if (!first_line.starts_with(prefix)) return false;
  unsigned found = 0;
  std::from_chars(first_line.data() + prefix.size(), first_line.data() + first_line.size(), found);
  if (found > version) {
    throw UsageError{
        fmt::format("{}: format {} is newer than this hcasim, which reads format {}: upgrade it",
                    file.string(), found, version)};
  }
  return found > 0;
}

}  // namespace hcasim::tools
