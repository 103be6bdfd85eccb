#pragma once

#include <unistd.h>

#include <catch2/catch.hpp>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace hcasim::test {

struct ScratchFile {
  ~ScratchFile() { std::filesystem::remove(path); }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("hcasim-" + std::to_string(getpid()) + ".pcap");
};

// What tshark prints. The test fails if tshark does, or is not installed.
inline std::string tshark(const std::filesystem::path& capture, const std::string& options) {
  setenv("CAPTURE", capture.c_str(), 1);
  FILE* pipe = popen(("tshark -n -r \"$CAPTURE\" " + options).c_str(), "r");
  REQUIRE(pipe != nullptr);
  std::string output;
  for (int letter = fgetc(pipe); letter != EOF; letter = fgetc(pipe)) {
    output += static_cast<char>(letter);
  }
  REQUIRE(pclose(pipe) == 0);
  return output;
}

}  // namespace hcasim::test
