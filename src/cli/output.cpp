#include "cli/output.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "host/files.h"
#include "ibdetect/detect.h"

namespace ibdetect {
namespace {

void print_aside(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

std::string from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

int exit_status_of(Status outcome) {
  if (outcome == Status::pass) return exit_yes;
  return outcome == Status::fail ? exit_no : exit_unknown;
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write the output: " + error_text(errno));
  }
}

void print_script(const std::string& text) {
  if (::isatty(STDOUT_FILENO) == 0) return print(text);
  for (const std::string& line : split(text, "\n")) print(printable(line) + "\n");
}

void remark(const Strings& lines) {
  for (const std::string& line : lines)
    print_aside((line.starts_with(' ') ? "" : "ib-detect: ") + printable(line) + "\n");
}

void show_progress(const std::string& line) {
  if (::isatty(STDERR_FILENO) != 0) print_aside("\r\033[K" + printable(line));
}

bool may_use_colour() {
  return ::isatty(STDOUT_FILENO) != 0 && from_environment("NO_COLOR").empty() &&
         from_environment("TERM") != "dumb";
}

}  // namespace ibdetect
