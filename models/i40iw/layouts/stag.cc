#include "models/i40iw/layouts/stag.h"

#include <array>
#include <utility>

namespace hcasim::i40iw {
namespace {

constexpr auto rights_table = std::to_array<std::pair<hca::Access, Rights>>({
    {hca::Access::local_write, Rights::local_write},
    {hca::Access::remote_read, Rights::remote_read},
    {hca::Access::remote_write, Rights::remote_write},
    {hca::Access::mw_bind, Rights::bind},
});

}  // namespace

Rights rights_of(hca::Access access) {
  std::uint8_t bits = 0;
  for (const auto& [verb, right] : rights_table) {
    if (allows(access, verb)) bits |= raw(right);
  }
  return Rights{bits};
}

hca::Access access_of(Rights rights) {
  hca::Access access = hca::Access::none;
  for (const auto& [verb, right] : rights_table) {
    access = access | only_if((raw(rights) & raw(right)) != 0, verb);
  }
  return access;
}

}  // namespace hcasim::i40iw
