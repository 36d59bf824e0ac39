#include "toolchain/elf.h"

#include "support/text.h"

namespace ibdetect {

std::string arch_name(std::string_view machine_or_triple) {
  std::string name(machine_or_triple.substr(0, machine_or_triple.find('-')));
  if (name.size() == 4 && name[0] == 'i' && name.ends_with("86")) return "i386";
  if (name == "arm64") return "aarch64";
  if (name.starts_with("arm")) return "arm";
  if (name.starts_with("ppc")) return "powerpc" + name.substr(3);
  return name;
}

bool is_big_endian(const std::string& machine) {
  return machine == "s390x" || machine == "ppc64" || machine == "ppc";
}

std::string multiarch_name(const std::string& arch) {
  return arch + (arch == "arm" ? "-linux-gnueabihf" : "-linux-gnu");
}

std::string elf_arch(std::string_view head) {
  if (head.size() < 20 || !head.starts_with("\177ELF")) return {};
  const bool wide = head[4] == 2;
  const bool little = head[5] == 1;
  const int machine = static_cast<unsigned char>(head[little ? 18 : 19]) |
                      static_cast<unsigned char>(head[little ? 19 : 18]) << 8;
  switch (machine) {
    case 3: return "i386";
    case 20: return "powerpc";
    case 21: return little ? "powerpc64le" : "powerpc64";
    case 22: return "s390x";
    case 40: return "arm";
    case 62: return wide ? "x86_64" : "32-bit x86_64";
    case 183: return "aarch64";
    case 243: return wide ? "riscv64" : "riscv32";
    case 258: return "loongarch64";
    default: return "ELF machine " + std::to_string(machine);
  }
}

bool is_foreign(std::string_view head, const std::string& arch) {
  const std::string found = elf_arch(head);
  return !found.empty() && found != arch && !found.starts_with("ELF machine");
}

}  // namespace ibdetect
