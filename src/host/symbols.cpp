#include "host/symbols.h"

#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

namespace ibdetect {
namespace {

/// Passes each whole record of a table in the file to `use`.
template <class Record, class Use>
void read_records(int file, std::size_t offset, std::size_t count, const Use& use) {
  constexpr std::size_t most_records = 4096;
  Record record{};
  for (std::size_t at = 0; at < count && at < most_records; ++at) {
    const auto position = static_cast<off_t>(offset + at * sizeof(Record));
    if (::pread(file, &record, sizeof(Record), position) != ssize_t{sizeof(Record)}) return;
    use(record);
  }
}

bool is_native_library(const ElfW(Ehdr) & header) {
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_DYN &&
         header.e_ident[EI_CLASS] == (sizeof(void*) == 8 ? ELFCLASS64 : ELFCLASS32);
}

}  // namespace

// It goes by the segments, as the loader does, because a library may have no section headers.
std::optional<FileRange> dynamic_symbol_names(int file) {
  ElfW(Ehdr) header{};
  if (::pread(file, &header, sizeof(header), 0) != ssize_t{sizeof(header)} ||
      !is_native_library(header))
    return std::nullopt;
  std::size_t address = 0;
  std::size_t size = 0;
  read_records<ElfW(Phdr)>(file, header.e_phoff, header.e_phnum, [&](const auto& segment) {
    if (segment.p_type != PT_DYNAMIC) return;
    const std::size_t count = segment.p_filesz / sizeof(ElfW(Dyn));
    read_records<ElfW(Dyn)>(file, segment.p_offset, count, [&](const auto& entry) {
      if (entry.d_tag == DT_STRTAB) address = entry.d_un.d_ptr;
      if (entry.d_tag == DT_STRSZ) size = entry.d_un.d_val;
    });
  });
  struct stat info{};
  ::fstat(file, &info);
  FileRange names;
  bool is_cut_short = false;
  read_records<ElfW(Phdr)>(file, header.e_phoff, header.e_phnum, [&](const auto& segment) {
    if (segment.p_type != PT_LOAD) return;
    if (segment.p_offset + segment.p_filesz > static_cast<std::size_t>(info.st_size))
      is_cut_short = true;
    if (address >= segment.p_vaddr && address - segment.p_vaddr < segment.p_filesz)
      names = {segment.p_offset + address - segment.p_vaddr, size};
  });
  return is_cut_short ? FileRange{} : names;
}

}  // namespace ibdetect
