#include "toolchain/compiler.h"

#include "support/path.h"
#include "toolchain/elf.h"
#include "toolchain/trial_inputs.h"

namespace ibdetect {
namespace {

// Every test is compiled as C, which a C++ driver does in half the time that it needs for C++.
// Flags that choose a dialect, warn, or force in a header may be for C++ alone, and those
// that shape the diagnostics would keep us from reading them.
Strings without_language_flags(const Strings& words) {
  Strings kept;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool warns = word.starts_with("-W") && word.find(',') != 3;  // -Wl,... is no warning
    if (word == "-include") {
      ++i;
    } else if (!warns && !word.starts_with("-std=") && !word.starts_with("--std=") &&
               word != "-ansi" && !word.starts_with("-fdiagnostics-") &&
               !word.starts_with("-fmax-errors")) {
      kept.push_back(word);
    }
  }
  return kept;
}

std::string with_role(const std::string& key, const Compiler& compiler) {
  return compiler.cxx_role.empty() ? key : key + " " + compiler.cxx_role;
}

Strings link_line_in(std::string_view steps) {
  std::string_view link_line;
  while (!steps.empty()) {
    const std::string_view line = next_line(steps);
    // gcc repeats the user's own flags, -L among them, in a line that follows the linker's.
    if (line.contains("<scratch>") && line.contains("-L") && !line.starts_with("COLLECT_GCC"))
      link_line = line;
  }
  return split_words(link_line);
}

void read_link_line(Host& host, const Strings& words, Compiler& compiler) {
  Strings multiarch;
  for (const std::string& word : words) {
    if (word.starts_with("--sysroot=") && compiler.sysroot.empty()) {
      compiler.sysroot = host.real_path(word.substr(10));
    }
    if (!word.starts_with("-L/")) continue;
    const std::string name = name_of(word);
    if (word.contains("lib/" + name) && name.contains("-linux")) add_once(multiarch, name);
    const std::string dir = host.real_path(word.substr(2));
    if (!dir.empty()) add_once(compiler.library_dirs, dir);
  }
  if (compiler.sysroot == "/") compiler.sysroot.clear();
  add_once(multiarch, multiarch_name(compiler.arch));
  compiler.multiarch = std::move(multiarch);
}

/// The value in "OPTION VALUE" or "OPTION=VALUE", wherever one of the option's names occurs.
Strings option_values(const Strings& words, const Strings& names) {
  Strings values;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!std::ranges::contains(names, words[i].substr(0, words[i].find('=')))) continue;
    if (words[i].contains('=')) {
      values.emplace_back(after(words[i], "="));
    } else if (i + 1 < words.size()) {
      values.push_back(words[i + 1]);
    }
  }
  return values;
}

/// nvcc hands C and the link to its host compiler, and does so through a shell, which would expand
/// our paths. So that compiler is asked directly, with the flags that nvcc would pass on.
Strings without_nvcc(Host& host, const Strings& command) {
  const auto is_nvcc = [](const std::string& word) { return name_of(word) == "nvcc"; };
  if (!std::ranges::any_of(command, is_nvcc)) return command;
  Strings direct = find_command(host, nvcc_host_compiler(host, command));
  if (direct.empty()) return direct;
  for (const std::string& flags : option_values(command, {"-Xcompiler", "--compiler-options"}))
    direct.append_range(split(flags, ", "));
  for (const std::string& word : command) {
    if (word.size() > 2 && std::ranges::contains(Strings{"-I", "-L", "-D"}, word.substr(0, 2)))
      direct.push_back(word);
  }
  return direct;
}

}  // namespace

std::string nvcc_host_compiler(Host& host, const Strings& arguments) {
  Strings words = split_words(host.env("NVCC_PREPEND_FLAGS"));
  words.append_range(arguments);
  words.append_range(split_words(host.env("NVCC_APPEND_FLAGS")));
  const Strings named = option_values(words, {"-ccbin", "--compiler-bindir"});
  const std::string name = named.empty() ? or_else(host.env("NVCC_CCBIN"), "gcc") : named.back();
  return name.contains('/') && host.is_dir(name) ? join_path(name, "gcc") : name;
}

Strings find_command(Host& host, const std::string& setting) {
  const std::string whole = host.find_program(setting);
  if (!whole.empty()) return {whole};
  Strings words = split_words(setting);
  if (words.empty() || words[0] == setting) return {};
  words[0] = host.find_program(words[0]);
  return words[0].empty() ? Strings() : words;
}

Command compile_command(const Compiler& compiler, const std::string& key, const Strings& before,
                        const std::string& source, const Strings& following) {
  Command command{key, compiler.command, {}, true, source};
  command.argv.append_range(before);
  command.argv.append_range(Strings{"-w", "-O0", "-x", compiler.cxx_role.empty() ? "c" : "c++",
                                    "<scratch>/source", "-x", "none"});
  command.argv.append_range(following);
  command.argv.append_range(Strings{"-o", "<scratch>/output"});
  return command;
}

Trial as_trial(const Compiler& compiler, const Command& command) {
  // A wrapper may export search variables, which gcc's steps do not show. Other drivers refuse
  // this.
  Command variables{.key = with_role("compiler-variables", compiler), .argv = compiler.command};
  variables.argv.append_range(
      Strings{"-wrapper", std::string("printenv,") + tool_search_variables, "-E", "-x", "c", "-"});
  return {.command = command,
          .dry_runs = {dry_run_of(compiler), variables},
          .tracing = {"-Wp,-v", "-MD", "-MF", "<scratch>/headers.d", "-Xlinker",
                      "--dependency-file", "-Xlinker", "<scratch>/libraries.d"}};
}

Compiler find_compiler(Host& host, const Settings& settings) {
  Compiler compiler;
  compiler.asked = settings.compiler;
  for (const char* variable : {"CC", "CXX"}) {
    if (compiler.asked.empty()) compiler.asked = trim(host.env(variable));
  }
  compiler.asked = or_else(compiler.asked, "cc");
  compiler.arch = arch_name(host.system("arch"));
  compiler.multiarch.push_back(multiarch_name(compiler.arch));
  compiler.sysroot = settings.sysroot == "/" ? "" : settings.sysroot;
  compiler.cross = settings.build.cross_compiling;
  if (settings.purpose == Purpose::run) return compiler;  // a job needs none
  compiler.command = without_nvcc(host, find_command(host, compiler.asked));
  if (compiler.command.empty()) return compiler;

  const std::string real_name = name_of(host.real_path(compiler.command[0]));
  compiler.is_gcc = ("-" + real_name).contains("-gcc") || ("-" + real_name).contains("-g++");
  compiler.command.append_range(settings.build.compiler_flags);
  compiler.command = without_language_flags(compiler.command);
  if (!settings.sysroot.empty()) compiler.command.push_back("--sysroot=" + settings.sysroot);
  return compiler;
}

Compiler find_cxx_compiler(Host& host, const Settings& settings, const Compiler& chosen) {
  Compiler compiler = chosen;
  if (settings.compiler.empty()) {
    Settings for_cxx = settings;
    for_cxx.compiler = or_else(std::string(trim(host.env("CXX"))), "c++");
    for (const char* variable : {"CXXFLAGS", "LDFLAGS"})
      for_cxx.build.compiler_flags.append_range(split_words(host.env(variable)));
    compiler = find_compiler(host, for_cxx);
  }
  compiler.cxx_role = "c++";
  return compiler;
}

Command dry_run_of(const Compiler& compiler) {
  return compile_command(compiler, with_role("compiler", compiler), {"-###"}, "int main;\n", {});
}

Strings link_dirs_of(Host& host, const Compiler& compiler) {
  Strings dirs;
  for (const std::string& word : link_line_in(host.run(dry_run_of(compiler)).err)) {
    if (word.starts_with("-L/")) dirs.push_back(word.substr(2));
  }
  return dirs;
}

bool may_be_cross(const Compiler& compiler) {
  const auto names_a_target = [](const std::string& word) {
    return name_of(word).contains("-linux") || word.contains("-target");
  };
  return compiler.cross || !compiler.sysroot.empty() ||
         std::ranges::any_of(compiler.command, names_a_target);
}

void describe_compiler(Host& host, Compiler& compiler) {
  compiler.described = true;
  if (compiler.command.empty()) return;
  const std::string native = compiler.arch;
  const std::string& steps = host.run(dry_run_of(compiler)).err;
  for (std::string_view rest = steps; !rest.empty();) {
    const std::string_view line = next_line(rest);
    if (line.starts_with("Target: ")) compiler.arch = arch_name(line.substr(8));
    if (line.contains("clang version")) compiler.is_clang = true;
  }
  if (compiler.arch == "x86_64" && std::ranges::contains(compiler.command, "-m32"))
    compiler.arch = "i386";
  read_link_line(host, link_line_in(steps), compiler);
  compiler.cross = compiler.cross || !runs_on(compiler.arch, native);
}

Strings compiler_include_dirs(Host& host, const Compiler& compiler) {
  Strings dirs;
  if (compiler.command.empty()) return dirs;
  const Process& run =
      host.run(compile_command(compiler, "include-dirs", {"-E", "-v"}, "int main;\n", {}));
  for (std::string_view rest = after(run.err, "#include <...> search"); !rest.empty();) {
    const std::string_view line = next_line(rest);
    if (line.starts_with("End of search list")) break;
    if (line.starts_with('/')) dirs.push_back(host.absolute(std::string(line)));
  }
  return dirs;
}

}  // namespace ibdetect
