#include "probe/link_inputs.h"

#include "support/path.h"

namespace ibdetect {
namespace {

void add(Inputs& inputs, const std::string& path) { inputs[path]; }

void add_all(Inputs& inputs, const Strings& paths) {
  for (const std::string& path : paths) add(inputs, path);
}

bool is_compiled_program(Host& host, const std::string& path) {
  return starts_with(host.ask(Query::head, path).text, "\177ELF");
}

/// A dangling link counts, because its target can appear without any change to its folder.
bool has_entry(Host& host, const std::string& path) {
  return host.ask(Query::link, path).ok() || host.exists(path);
}

/// An empty entry of such a list is the working directory.
Strings folders_in(const std::string& list) {
  Strings folders = split(list, ":");
  if (!list.empty() && contains(":" + list + ":", "::")) folders.push_back(".");
  return folders;
}

std::string between(std::string_view line, std::string_view opening, std::string_view closing) {
  const std::string_view rest = after(line, opening);
  return std::string(rest.substr(0, rest.rfind(closing)));
}

/// What the lines of a verbose compiler and linker name.
struct Trace {
  Strings headers;
  Strings include_dirs;
  Strings library_dirs;
  Strings programs;
  Strings opened;     ///< by the linker
  Strings mentioned;  ///< paths that need not exist
  bool in_search_list = false;
  bool names_failures = false;

  void read(std::string_view output) {
    while (!output.empty()) {
      const bool is_indented = output[0] == ' ';
      const std::string_view line = next_line(output);
      if (ends_with(line, "search starts here:") || line == "End of search list.") {
        in_search_list = line[0] == '#';
      } else if (starts_with(line, "collect2 version")) {
        const std::string_view linker = next_line(output);
        programs.emplace_back(linker.substr(0, linker.find(" -")));
      } else if (in_search_list) {
        include_dirs.emplace_back(line);
      } else if (is_indented && (starts_with(line, "/") || starts_with(line, "\""))) {
        read_command(split_words(line));
      } else {
        read_message(line);
      }
    }
  }

  void read_command(const Strings& words) {
    if (!words.empty()) programs.push_back(words[0]);
    for (const std::string& word : words) {
      if (starts_with(word, "-L")) add_once(library_dirs, word.substr(2));
      if (starts_with(word, "--sysroot=")) mentioned.push_back(word.substr(10) + "/etc/ld.so.conf");
    }
  }

  void read_message(std::string_view line) {
    if (starts_with(line, ".") && line.find_first_not_of('.') == line.find(' ')) {
      headers.emplace_back(after(line, " "));
    } else if (starts_with(line, "ignoring ")) {
      include_dirs.push_back(between(line, "\"", "\""));
    } else if (starts_with(line, "Reading specs from ")) {
      mentioned.emplace_back(after(line, " from "));
    } else if (starts_with(line, "COLLECT_GCC=")) {
      programs.emplace_back(after(line, "="));
    } else {
      read_linker_message(line);
    }
  }

  void read_linker_message(std::string_view line) {
    if (contains(line, "ttempt to open ")) {  // GNU ld and gold
      names_failures = true;
      (ends_with(line, " succeeded") ? opened : mentioned)
          .push_back(between(line, "ttempt to open ", " "));
    } else if (starts_with(line, "opened script file ")) {
      mentioned.emplace_back(after(line, " file "));
    } else if (starts_with(line, "found ")) {
      opened.emplace_back(after(line, " at "));
    } else if (starts_with(line, "ld.lld: ")) {
      opened.emplace_back(after(line, " "));
    }
  }
};

/// Adds whatever lies on the way from each include folder to a header of the same name. The trace
/// does not say how a header was spelt, so its last one, two and three components are each tried.
void add_rival_headers(Host& host, const Trace& trace, Inputs& inputs) {
  Strings names = {"stdc-predef.h"};  // gcc reads it unasked, and -H leaves it out
  for (const std::string& header : trace.headers) {
    std::size_t slash = header.size();
    for (int count = 1; count <= 3 && slash != 0 && slash != std::string::npos; ++count) {
      slash = header.rfind('/', slash - 1);
      add_once(names, header.substr(slash + 1));
    }
  }
  for (const std::string& dir : trace.include_dirs) {
    add(inputs, dir);
    const Strings listed = host.list(dir);
    for (const std::string& name : names) {
      if (!has(listed, name.substr(0, name.find('/')))) continue;
      std::string path = dir;
      for (const std::string& part : split(name, "/")) {
        path = join_path(path, part);
        if (inputs.count(path) == 0 && !has_entry(host, path)) break;
        add(inputs, path);
      }
    }
  }
}

/// lld does not name the paths at which it found nothing.
void add_rival_libraries(Host& host, const Trace& trace, Inputs& inputs) {
  Strings names;
  for (const std::string& file : trace.opened) {
    const std::string name = name_of(file);
    const std::string stem = name.substr(0, name.find('.'));
    if (!starts_with(name, "lib")) continue;
    for (const std::string& rival : {name, stem + ".so", stem + ".a"}) add_once(names, rival);
  }
  for (const std::string& dir : trace.library_dirs) {
    add(inputs, dir);
    if (trace.names_failures) continue;
    for (const std::string& name : names) {
      if (has_entry(host, join_path(dir, name))) add(inputs, join_path(dir, name));
    }
  }
}

/// Any part of a flag may name a file, as in -Wl,--version-script=FILE or -BFOLDER.
void add_named_by_flags(const Strings& argv, Inputs& inputs) {
  for (const std::string& word : argv) {
    if (contains(word, "prefix-map=") || starts_with(word, "<scratch>")) continue;
    for (const std::string& part : split(word, ",=")) {
      if (part[0] != '-') add(inputs, part);
      if (has(Strings{"-B", "-L", "-T"}, part.substr(0, 2))) add(inputs, part.substr(2));
    }
  }
}

}  // namespace

bool names_its_inputs(Host& host, const Strings& argv) {
  const std::string name = "-" + name_of(host.real_path(argv[0]));
  const auto hides_inputs = [](const std::string& word) {
    return starts_with(word, "@") || contains(word, ",@") || starts_with(word, "-wrapper") ||
           (starts_with(word, "-") && !starts_with(word, "-I") &&
            (contains(word, "-include") || contains(word, "-imacros") || contains(word, "plugin") ||
             contains(word, "-fmodule")));
  };
  const bool is_driver = contains(name, "-gcc") || contains(name, "-g++") ||
                         contains(name, "-clang") || ends_with(name, "-c++") ||
                         ends_with(name, "-cc");
  return is_driver && is_compiled_program(host, argv[0]) && !any_passes(argv, hides_inputs);
}

Command search_dirs_command(Command command) {
  command.key = "search-dirs";
  command.argv.push_back("-print-search-dirs");
  return command;
}

Command traced_command(Command command) {
  command.key += " (traced)";
  append(command.argv, {"-v", "-Xlinker", "--verbose"});
  return command;
}

bool add_toolchain_inputs(Host& host, const Process& search_dirs, Inputs& inputs) {
  const auto listed = [&](std::string_view title) {
    std::string_view rest = after(search_dirs.out, title);
    return split(next_line(rest), ":");
  };
  Strings program_dirs = listed("programs: =");
  Strings library_dirs = listed("libraries: =");
  if (!search_dirs.succeeded() || library_dirs.empty()) return false;
  append(program_dirs, folders_in(host.env("PATH")));
  for (const char* variable :
       {"LIBRARY_PATH", "LD_LIBRARY_PATH", "LD_RUN_PATH", "LD_PRELOAD", "COMPILER_PATH"})
    append(library_dirs, folders_in(host.env(variable)));

  add_all(inputs, {"/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d", "/opt/rh"});
  add_all(inputs, host.newest_first("/etc/ld.so.conf.d", ""));
  for (const std::string& dir : library_dirs) {
    add(inputs, dir);
    // clang takes the newest gcc that it finds in PREFIX/lib/gcc/TARGET/.
    if (name_of(parent_of(parent_of(dir))) == "gcc")
      add_all(inputs, {parent_of(dir), parent_of(parent_of(dir))});
  }
  for (const std::string& dir : program_dirs) {
    add(inputs, dir);
    if (!host.is_dir(dir)) continue;
    for (const char* name : {"cc1", "as", "collect2", "real-ld", "collect-ld", "ld", "ld.bfd",
                             "ld.gold", "ld.lld", "lto1", "lto-wrapper", "liblto_plugin.so"}) {
      const std::string path = join_path(dir, name);
      if (!has_entry(host, path)) continue;
      if (host.is_file(path) && !is_compiled_program(host, path)) return false;
      add(inputs, path);
    }
  }
  return true;
}

bool add_run_inputs(Host& host, const Strings& argv, const Process& run, Inputs& inputs) {
  constexpr std::size_t surely_whole = std::size_t{200} << 10;  // a child's output is cut later
  // A configuration file may include others, and "! " marks a precompiled header.
  if (run.err.size() > surely_whole || run.out.size() > 16 * surely_whole ||
      contains(run.err, "Configuration file: ") || contains(run.err, "\n! ")) {
    return false;
  }
  Trace trace;
  trace.read(run.err);
  for (std::string_view rest = run.out; !rest.empty();) trace.read_linker_message(next_line(rest));
  const bool is_complete =
      has(argv, "-###") ||
      !(trace.headers.empty() || trace.include_dirs.empty() || trace.opened.empty());
  if (trace.programs.empty() || !is_complete) return false;

  add_all(inputs, trace.mentioned);
  for (const std::string& program : trace.programs) {
    if (!is_compiled_program(host, program)) return false;
    add_all(inputs, {program, parent_of(parent_of(host.real_path(program))) + "/lib"});
  }
  for (const Strings* files : {&trace.headers, &trace.opened}) {
    for (const std::string& file : *files) {
      if (contains(file, "<scratch>") || starts_with(name_of(parent_of(file)), "ib-detect."))
        continue;
      if (!host.exists(file)) return false;  // misread, or gone
      add_all(inputs, {file, parent_of(file)});
    }
  }
  add_named_by_flags(argv, inputs);
  add_rival_headers(host, trace, inputs);
  add_rival_libraries(host, trace, inputs);
  return true;
}

}  // namespace ibdetect
