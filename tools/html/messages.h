#pragma once

#include <string>
#include <string_view>

#include "tools/html/markup.h"
#include "tools/report/sheet.h"

// What a run said, as opposed to what it measured. `noun` is what a row is: "point" or "case". A
// message that several rows share is shown once.
namespace hcasim::tools::html {

// Whether no row failed or differs from a baseline.
bool is_clean(const Sheet& sheet);
// For the conclusion: how many rows failed or differ, and the first reason. `page` is the URL of
// the report that has the details, if that is another.
Html troubles(const Sheet& sheet, std::string_view noun, const std::string& page = {});
// For the conclusion: the rules that were broken.
Html rules_summary(const Sheet& sheet);

Html failure_list(const Sheet& sheet, std::string_view noun);
Html drift_list(const Sheet& sheet, std::string_view noun);
// What each broken rule means, and the findings that are not among the failures.
Html finding_list(const Sheet& sheet, std::string_view noun);
Html note_list(const Sheet& sheet, std::string_view noun);

}  // namespace hcasim::tools::html
