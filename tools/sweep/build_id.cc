#include "tools/sweep/build_id.h"

#include <fmt/format.h>
#include <link.h>

#include <boost/crc.hpp>
#include <cstring>
#include <fstream>
#include <span>
#include <sstream>

#include "sim/bytes.h"

namespace hcasim::tools {
namespace {

// The linker's hash of the program, which stripping and installing leave as it is.
std::string find_build_id(std::span<const unsigned char> notes, std::size_t alignment) {
  for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= notes.size();) {
    ElfW(Nhdr) note{};
    std::memcpy(&note, &notes[at], sizeof note);
    const std::size_t value = at + round_up(sizeof note + note.n_namesz, alignment);
    if (note.n_type == NT_GNU_BUILD_ID && value + note.n_descsz <= notes.size()) {
      return fmt::format("{:02x}", fmt::join(notes.subspan(value, note.n_descsz), ""));
    }
    at = value + round_up(std::size_t{note.n_descsz}, alignment);
  }
  return "";
}

int read_build_id(dl_phdr_info* program, std::size_t /*size*/, void* result) {
  std::string& id = *static_cast<std::string*>(result);
  for (const auto& segment : std::span{program->dlpi_phdr, program->dlpi_phnum}) {
    if (segment.p_type != PT_NOTE || !id.empty()) continue;
    const auto* notes =
        reinterpret_cast<const unsigned char*>(program->dlpi_addr + segment.p_vaddr);
    id = find_build_id({notes, segment.p_memsz}, segment.p_align == 8 ? 8 : 4);
  }
  return 1;  // The program comes first, and its libraries are of no interest.
}

std::string checksum_of_program() {
  std::ostringstream program;
  program << std::ifstream{"/proc/self/exe", std::ios::binary}.rdbuf();
  boost::crc_32_type checksum;
  checksum.process_bytes(program.view().data(), program.view().size());
  return fmt::format("{:08x}-{}", checksum.checksum(), program.view().size());
}

}  // namespace

std::string identify_build() {
  std::string id;
  dl_iterate_phdr(read_build_id, &id);
  return id.empty() ? checksum_of_program() : id;
}

}  // namespace hcasim::tools
