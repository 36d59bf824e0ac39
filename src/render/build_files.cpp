#include "render/render.h"

namespace ibdetect {
namespace {

constexpr const char* do_not_edit = "Written by ib-detect configure. Do not edit.";

/// pkgconf does not quote a space in a bare path, or in a flag that starts with -Wl.
std::string quotable(const std::string& word) {
  if (!word.contains(' ') || word.starts_with("-I")) return word;
  return "--for-linker=" +
         (word.starts_with("-Wl,") ? replace_all(word.substr(4), ",", "=") : word);
}

std::string pkg_config_words(const Strings& words) {
  std::string text;
  for (const std::string& word : words) {
    text += ' ';
    for (const char c : quotable(word)) {
      if (std::string_view(" \t\"'\\#").contains(c)) text += '\\';
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string render_config_header(const FilesPlan& plan) {
  std::string text = "/* " + std::string(do_not_edit) +
                     " */\n#ifndef IBDETECT_CONFIG_H\n#define IBDETECT_CONFIG_H\n\n";
  for (const auto& [name, value] : plan.macros)
    text += value.empty() ? "/* #undef " + name + " */\n" : "#define " + name + " " + value + "\n";
  return text + "\n#endif\n";
}

std::string render_pkg_config(const FilesPlan& plan) {
  std::string text = "# " + std::string(do_not_edit) + "\n";
  for (const auto& [name, value] : plan.macros) text += name + "=" + or_else(value, "0") + "\n";
  return text + "\nName: ibdetect-verbs\nDescription: The libibverbs that ib-detect chose" +
         "\nVersion: " + plan.version + "\nCflags:" + pkg_config_words(plan.compile_flags) +
         "\nLibs:" + pkg_config_words(plan.link_flags) + "\n";
}

}  // namespace ibdetect
