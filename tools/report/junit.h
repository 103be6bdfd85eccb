#pragma once

#include <string>

#include "tools/report/sheet.h"

namespace hcasim::tools {

// The text of junit.xml, which docs/regression.md describes.
std::string junit_xml(const Sheet& sheet);

}  // namespace hcasim::tools
