#include "driver_shim/checker/descriptor.h"

#include <fmt/format.h>

#include <algorithm>

namespace hcasim::checker {

Fields marked(Fields fields, std::string_view name) {
  for (Field& field : fields) {
    if (field.name == name) field.wrong = true;
  }
  return fields;
}

Fields marked(Fields fields, Role role, std::optional<std::uint32_t> entry) {
  for (Field& field : fields) {
    if (field.role == role && field.entry == entry.value_or(field.entry)) field.wrong = true;
  }
  return fields;
}

std::string to_string(const Fields& fields) {
  std::size_t width = 0;
  for (const Field& field : fields) width = std::max(width, field.name.size());
  std::string text;
  for (const Field& field : fields) {
    text += fmt::format("  +{:#04x}  {:<{}}  {}{}\n", field.offset, field.name, width, field.value,
                        field.wrong ? "  <-- wrong" : "");
  }
  return text;
}

}  // namespace hcasim::checker
