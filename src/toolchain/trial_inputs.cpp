#include "toolchain/trial_inputs.h"

#include "support/path.h"

namespace ibdetect {
namespace {

using Paths = std::set<std::string>;

class InputList {
 public:
  explicit InputList(Host& host) : host_(host) {}

  std::optional<Paths> gather(const Plan& plan, const Process& run) {
    for (const std::string& list : split(plan.search_paths, "\n")) add_search_path(list);
    read_arguments(plan.command);
    for (const std::string& line : split(plan.steps, "\n")) read_step(line);
    for (const std::string& line : split(run.err, "\n")) read_trace(line);
    for (const std::string& line : split(join(run.make_rules, "\n"), "\n")) read_rule(line);
    // A response file can name further ones, and "! " marks a precompiled header.
    if (!is_whole_ || !has_program_ || opened_.empty() || plan.steps.contains(" @") ||
        plan.steps.contains("\"@") || run.err.contains("\n! "))
      return std::nullopt;
    add_rivals();
    return is_whole_ ? std::optional(paths_) : std::nullopt;
  }

 private:
  /// An empty entry of such a list is the working directory.
  void add_search_path(const std::string& list) {
    dirs_.insert_range(split(list, ":"));
    if ((":" + list + ":").contains("::")) dirs_.insert(".");
  }

  /// A script can do anything, whatever it is asked.
  void add_program(const std::string& path) {
    has_program_ = true;
    is_whole_ = is_whole_ && host_.ask(Query::head, path).text.starts_with("\177ELF");
    paths_.insert({path, parent_of(parent_of(host_.real_path(path))) + "/lib"});
  }

  void add_opened(const std::string& file) {
    if (file.contains("<scratch>")) return;
    is_whole_ = is_whole_ && host_.exists(file);  // else it was misread, or has gone
    opened_.insert(file);
    paths_.insert({file, or_else(parent_of(file), ".")});
  }

  /// Any part of an argument may name a file or a folder, as in --version-script=FILE or -LFOLDER.
  void read_arguments(const Strings& words) {
    for (const std::string& word : words) {
      if (word.contains("<scratch>") || word.starts_with("-D")) continue;
      const bool names_dir = word.starts_with("-L") || word.starts_with("-B");
      if (names_dir) dirs_.insert(word.substr(2));
      for (const std::string& part : split(word.substr(word.starts_with("-T") ? 2 : 0), "=:,")) {
        if (host_.is_file(part)) {
          paths_.insert(part);
        } else if (part.starts_with('/') && !word.starts_with("-f")) {  // as in -fdebug-prefix-map
          dirs_.insert(part);
        }
      }
    }
  }

  /// nvcc lists its variables, and then its steps. The host compiler has a dry run of its own.
  void read_nvcc_step(const std::string& line) {
    const std::string value(after(line, "="));
    const Strings words = split_words(line);
    if (line.starts_with("PATH=")) {
      nvcc_program_dirs_ = split(value, ":");
      dirs_.insert_range(nvcc_program_dirs_);
    } else if (line.starts_with("NVVMIR_LIBRARY_DIR=")) {
      paths_.insert({value, parent_of(value) + "/lib64"});
      paths_.insert_range(host_.newest_first(value, ""));
    } else if (!words.empty() && !words[0].contains('=')) {
      for (const std::string& dir : nvcc_program_dirs_)
        paths_.insert(join_path(dir, name_of(words[0])));
      read_arguments(words);
    }
  }

  void read_step(const std::string& line) {
    if (line.starts_with("#$ ")) return read_nvcc_step(line.substr(3));
    if (line.starts_with("COMPILER_PATH=")) add_search_path(std::string(after(line, "=")));
    if (line.starts_with("Reading specs from ")) paths_.emplace(after(line, " from "));
    const Strings words = split_words(line);
    if (!line.starts_with(' ') || words.empty() || words[0] == "(in-process)") return;
    add_program(or_else(host_.find_program(words[0]), words[0]));
    read_arguments(words);
  }

  void read_trace(const std::string& line) {
    if (line.ends_with("search starts here:") || end_of_search_list.starts_with(line)) {
      is_in_search_list_ = line.starts_with('#');
    } else if (is_in_search_list_) {
      include_dirs_.emplace(trim(line));
    } else if (line.starts_with("ignoring ") && line.ends_with('"')) {
      include_dirs_.emplace(after(line.substr(0, line.size() - 1), "\""));
    } else if (line.starts_with('.') && line.find_first_not_of('.') == line.find(' ')) {  // -H
      add_opened(std::string(after(line, " ")));
    }
  }

  /// GNU ld writes one file on each line and escapes nothing. The others escape spaces.
  void read_rule(std::string_view line) {
    if (line.ends_with(':')) return;
    if (line.ends_with('\\')) line.remove_suffix(1);
    const std::string whole(trim(line));
    for (const std::string& file : host_.exists(whole) ? Strings{whole} : split_words(whole)) {
      if (!file.ends_with(':')) add_opened(file);
    }
  }

  /// A new entry changes its folder's stamp. One that is there already needs its own: it may be a
  /// subfolder, or a dangling link whose target can appear.
  void add_entries(const Paths& dirs, const Paths& names) {
    for (const std::string& dir : dirs) {
      paths_.insert(dir);
      if (!host_.is_dir(dir)) continue;
      for (const std::string& name : names) {
        std::string path = dir;
        for (const std::string& part : split(name, "/")) {
          path = join_path(path, part);
          if (!paths_.contains(path) && !host_.exists(path) && host_.link(path).empty()) break;
          paths_.insert(path);
        }
      }
    }
  }

  void add_rivals() {
    Paths headers;
    Paths libraries;
    for (const std::string& file : opened_) {
      const std::string name = name_of(file);
      if (name.contains(".so") || name.ends_with(".a") || name.ends_with(".o")) {
        const std::string stem = name.substr(0, name.find('.'));
        libraries.insert({name, stem + ".so", stem + ".a"});
        continue;
      }
      // Nothing says how a header was spelt, so each of its last three components may start it.
      const Strings parts = split(file, "/");
      for (std::ptrdiff_t count = 1; count <= std::min<std::ptrdiff_t>(3, std::ssize(parts));
           ++count)
        headers.insert(join({parts.end() - count, parts.end()}, "/"));
    }
    add_entries(include_dirs_, headers);
    add_entries(dirs_, libraries);
    // gcc's collect2 looks for the linker by itself, and GNU ld for a library's own dependencies.
    for (const std::string& dir : dirs_) {
      if (!host_.is_dir(dir)) continue;
      for (const char* name : {"as", "ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold", "real-ld"}) {
        if (host_.is_file(join_path(dir, name))) add_program(join_path(dir, name));
      }
    }
    paths_.insert({"/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d"});
    paths_.insert_range(host_.newest_first("/etc/ld.so.conf.d", ""));
  }

  Host& host_;
  Paths paths_;
  Paths opened_;
  Paths include_dirs_;
  Paths dirs_;  ///< where libraries and programs are looked for
  Strings nvcc_program_dirs_;
  bool is_in_search_list_ = false;
  bool has_program_ = false;
  bool is_whole_ = true;
};

}  // namespace

std::string search_paths_of(Host& host) {
  std::string lines;
  for (const std::string& name : split(tool_search_variables, ",")) lines += host.env(name) + "\n";
  return lines;
}

std::optional<Paths> inputs_of(Host& host, const Plan& plan, const Process& run) {
  return InputList(host).gather(plan, run);
}

}  // namespace ibdetect
