#pragma once

#include <filesystem>
#include <string>

#include "tools/baseline/baseline.h"
#include "tools/baseline/comments.h"

namespace hcasim::tools::baseline {

enum class Purpose { compare, update };

class BaselineFile {
 public:
  // Throws LoadError unless the file suits the purpose. One to update may be absent or empty.
  BaselineFile(std::filesystem::path path, Purpose purpose);

  const Baseline& contents() const { return contents_; }
  // Replaces the scenarios atomically, and keeps the rest as the user left it. Gives false, and
  // writes nothing, if no byte would change. Throws LoadError or std::system_error.
  bool store(Records records) const;

 private:
  void check_writable() const;
  void parse();
  [[noreturn]] void refuse(const std::string& cause) const;

  std::filesystem::path path_;
  std::string bytes_;
  Document document_;
  Baseline contents_;
};

}  // namespace hcasim::tools::baseline
