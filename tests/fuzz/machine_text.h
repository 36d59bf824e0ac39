#pragma once

#include <string_view>

#include "fake_machine.h"

namespace ibdetect::fuzz {

/// Gives the machine one InfiniBand device, a Gloo and every toolkit, so that a short input
/// reaches every probe.
void equip(FakeMachine& machine);

/// Reads sections that each begin with a line "@NAME". NAME is /PATH for a file, $VARIABLE, %FACT
/// for a system fact, or >KEY or !KEY for the standard output or error of the commands whose key
/// has KEY as its first word. A file in a bin folder is a program.
void change(FakeMachine& machine, std::string_view sections);

}  // namespace ibdetect::fuzz
