#include "driver_shim/cm/address.h"

#include <boost/endian/conversion.hpp>

namespace hcasim::cm {

Ip Ip::v4(std::uint32_t address) {
  Ip ip;
  boost::endian::store_big_u32(&ip.bytes[12], address);
  return ip;
}

std::uint32_t Ip::low_word() const { return boost::endian::load_big_u32(&bytes[12]); }

}  // namespace hcasim::cm
