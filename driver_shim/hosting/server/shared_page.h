#pragma once

#include "driver_shim/hosting/server/descriptor.h"
#include "sim/bytes.h"

namespace hcasim::hosting {

// A page that the simulator writes, and that programs map from its file.
class SharedPage {
 public:
  // Gives an empty file its size. Throws std::system_error.
  explicit SharedPage(const Descriptor& file);
  SharedPage(const SharedPage&) = delete;
  SharedPage& operator=(const SharedPage&) = delete;
  ~SharedPage();

  Bytes bytes() const { return bytes_; }

 private:
  Bytes bytes_;
};

}  // namespace hcasim::hosting
