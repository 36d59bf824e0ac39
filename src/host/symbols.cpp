#include "host/symbols.h"

#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace ibdetect {
namespace {

template <class Record>
std::vector<Record> read_records(int file, std::size_t offset, std::size_t count) {
  constexpr std::size_t most_records = 4096;
  std::vector<Record> records(std::min(count, most_records));
  const ssize_t size =
      ::pread(file, records.data(), records.size() * sizeof(Record), static_cast<off_t>(offset));
  records.resize(size < 0 ? 0 : static_cast<std::size_t>(size) / sizeof(Record));
  return records;
}

bool is_native_library(const ElfW(Ehdr) & header) {
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_DYN &&
         header.e_ident[EI_CLASS] == (sizeof(void*) == 8 ? ELFCLASS64 : ELFCLASS32);
}

}  // namespace

// It goes by the segments, as the loader does, because a library may have no section headers.
std::optional<FileRange> dynamic_symbol_names(int file) {
  const auto header = read_records<ElfW(Ehdr)>(file, 0, 1);
  if (header.empty() || !is_native_library(header[0])) return std::nullopt;
  const auto segments = read_records<ElfW(Phdr)>(file, header[0].e_phoff, header[0].e_phnum);
  std::size_t address = 0;
  std::size_t size = 0;
  for (const auto& segment : segments) {
    if (segment.p_type != PT_DYNAMIC) continue;
    const std::size_t count = segment.p_filesz / sizeof(ElfW(Dyn));
    for (const auto& entry : read_records<ElfW(Dyn)>(file, segment.p_offset, count)) {
      if (entry.d_tag == DT_STRTAB) address = entry.d_un.d_ptr;
      if (entry.d_tag == DT_STRSZ) size = entry.d_un.d_val;
    }
  }
  struct stat info {};
  ::fstat(file, &info);
  FileRange names;
  for (const auto& segment : segments) {
    if (segment.p_type != PT_LOAD) continue;
    if (segment.p_offset + segment.p_filesz > static_cast<std::size_t>(info.st_size))
      return FileRange{};
    if (address >= segment.p_vaddr && address - segment.p_vaddr < segment.p_filesz)
      names = {segment.p_offset + address - segment.p_vaddr, size};
  }
  return names;
}

}  // namespace ibdetect
