#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tools/accuracy/catalogue.h"

namespace hcasim::tools::accuracy {

// Replaces the lines between "<!-- begin NAME -->" and "<!-- end NAME -->". Throws
// std::runtime_error if `page` lacks either.
std::string with_part(std::string page, std::string_view name, std::string_view text);

// A fold for each group, with the rows that count in it.
std::string simulated_rows(const Catalogue& catalogue);

struct Document {
  std::filesystem::path file;
  std::string text;
};

// The manual's page, its plots and the README, as they should be for a simulated catalogue. The
// prose around the tables is that of the files under `root`.
std::vector<Document> documents(const Catalogue& catalogue, const std::filesystem::path& root);

}  // namespace hcasim::tools::accuracy
