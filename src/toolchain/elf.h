#pragma once

#include <string>
#include <string_view>

namespace ibdetect {

/// One name for an architecture, given a uname machine or a compiler's triple.
std::string arch_name(std::string_view machine_or_triple);
/// `machine` is as uname gives it.
bool is_big_endian(const std::string& machine);
/// Debian's library folder for that architecture.
std::string multiarch_name(const std::string& arch);

/// The architecture of the ELF file that starts with `head`; empty for any other file.
std::string elf_arch(std::string_view head);
bool is_foreign(std::string_view head, const std::string& arch);
}  // namespace ibdetect
