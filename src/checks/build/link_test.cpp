#include "checks/build/link_test.h"

#include "checks/build/archives.h"
#include "support/path.h"
#include "toolchain/compiler.h"
#include "toolchain/diagnostics.h"
#include "toolchain/elf.h"

namespace ibdetect {
namespace {

using Fate = Candidate::Fate;

// Built, never run. CALL names each verb as well, since C would let an undeclared call pass.
constexpr const char* gloo_calls = R"(#include <infiniband/verbs.h>
#define CALL(verb, arguments) ((void)verb, verb arguments)
int main(int count, char **words) {
  struct ibv_device **list = CALL(ibv_get_device_list, (&count));
  struct ibv_context *context = CALL(ibv_open_device, (list[0]));
  struct ibv_pd *pd = CALL(ibv_alloc_pd, (context));
  struct ibv_comp_channel *channel = CALL(ibv_create_comp_channel, (context));
  struct ibv_cq *cq = CALL(ibv_create_cq, (context, 16, 0, channel, 0));
  struct ibv_mr *mr = CALL(ibv_reg_mr, (pd, words, 1, IBV_ACCESS_REMOTE_WRITE));
  static struct ibv_device_attr device;
  static struct ibv_port_attr port;
  static union ibv_gid gid;
  static struct ibv_qp_init_attr init;
  static struct ibv_qp_attr attr;
  static struct ibv_send_wr send, *bad_send;
  static struct ibv_recv_wr receive, *bad_receive;
  static struct ibv_wc done;
  static void *cq_context;
  struct ibv_qp *qp = CALL(ibv_create_qp, (pd, &init));
  send.opcode = IBV_WR_RDMA_WRITE_WITH_IMM;
  CALL(ibv_query_device, (context, &device));
  CALL(ibv_query_port, (context, 1, &port));
  CALL(ibv_query_gid, (context, 1, 0, &gid));
  CALL(ibv_modify_qp, (qp, &attr, IBV_QP_STATE));
  CALL(ibv_req_notify_cq, (cq, 0));
  CALL(ibv_post_recv, (qp, &receive, &bad_receive));
  CALL(ibv_post_send, (qp, &send, &bad_send));
  CALL(ibv_get_cq_event, (channel, &cq, &cq_context));
  CALL(ibv_ack_cq_events, (cq, 1));
  CALL(ibv_poll_cq, (cq, 1, &done));
  CALL(ibv_wc_status_str, (done.status));
  CALL(ibv_destroy_qp, (qp));
  CALL(ibv_dereg_mr, (mr));
  CALL(ibv_destroy_cq, (cq));
  CALL(ibv_destroy_comp_channel, (channel));
  CALL(ibv_dealloc_pd, (pd));
  CALL(ibv_close_device, (context));
  CALL(ibv_free_device_list, (list));
  return 0;
}
)";

/// The first header of rdma-core that -H shows to have come from another directory. The folder
/// rdma/ also holds the kernel's headers, which may come from anywhere.
std::string borrowed_header(Host& host, std::string_view output, const std::string& include_dir) {
  while (!output.empty()) {
    const std::string_view line = next_line(output);
    if (!line.starts_with('.') || !(line.contains("/infiniband/") || line.contains("/rdma_cma.h")))
      continue;
    std::string header(after(line, ". "));
    const std::string dir = parent_of(header);
    const std::string own = join_path(include_dir, name_of(dir));
    if (dir == own || (name_of(dir) != "infiniband" && name_of(dir) != "rdma")) continue;
    const std::string real = host.real_path(dir);
    if (!real.empty() && real != host.real_path(own)) return header;
  }
  return {};
}

void name_link_failure(Host& host, const Compiler& compiler, const Diagnostics& said,
                       Candidate& candidate) {
  const std::string head = host.ask(Query::head, candidate.library).text;
  const std::string arch = elf_arch(head);
  const bool undefined = said.says_any({"undefined "});
  if (is_archive(candidate.library)) {
    const bool lacks_providers = said.missing_symbol().starts_with("verbs_provider_");
    candidate.fate = lacks_providers ? Fate::lacks_providers : Fate::link_failed;
    if (lacks_providers) candidate.detail = said.missing_symbol();
  } else if (!arch.empty() && arch != compiler.arch && !undefined) {
    candidate.fate = Fate::foreign;
    candidate.detail = "it is built for " + arch + ", and the compiler builds for " + compiler.arch;
  } else if (arch.empty() && (head.empty() || !undefined)) {
    candidate.fate = Fate::damaged;
    candidate.detail = head.empty() ? "the file is empty" : "it is not an ELF file";
  } else if (said.says_any({"file truncated", "file too short", "not recognized", "corrupt",
                            "past the end", "past end", "error adding symbols", "invalid"})) {
    candidate.fate = Fate::damaged;
  } else if (said.missing_symbol().starts_with("ibv_") &&
             name_of(candidate.library).contains("libibverbs")) {
    candidate.fate = Fate::lacks_verbs;
    candidate.detail = said.missing_symbol();
  } else if (said.says_any({"attempted static link", "cannot mix -static"})) {
    candidate.fate = Fate::static_link;
  } else {
    candidate.fate = Fate::link_failed;
  }
}

/// The control gets these too, so that a compiler that refuses one is blamed, and not a file.
Strings own_switches(const Compiler& compiler) {
  return compiler.is_gcc ? Strings{"-H", "-pipe"} : Strings{"-H"};
}

Strings search_for_dependencies_in(const std::string& dir) {
  return {"-Xlinker", "-rpath-link", "-Xlinker", dir};
}

/// CMake never passes /usr/include, so a build works only if the compiler looks there itself.
Strings switches_for_headers(const Compiler& compiler, const std::string& include_dir) {
  Strings switches = own_switches(compiler);
  if (include_dir != "/usr/include") switches.append_range(Strings{"-I", include_dir});
  return switches;
}

/// The driver's steps name such a linker, unless it has been put in the place of `ld`.
bool may_use_lenient_linker(Host& host, const Trial& trial) {
  EvidenceScope evidence(host);
  const std::string signs =
      host.run(trial.dry_runs.at(0)).err + " /" + name_of(host.real_path(host.find_program("ld")));
  evidence.forgive_gaps();
  return std::ranges::any_of(Strings{"gold", "lld", "mold"}, [&](const std::string& name) {
    return signs.contains("-fuse-ld=" + name) || signs.contains("ld." + name) ||
           signs.contains("/" + name);
  });
}

/// Of the linker's flags it keeps only those that bear on a library's dependencies, since GNU ld
/// may not know the others.
Compiler with_gnu_ld(Compiler compiler) {
  Strings words;
  for (std::size_t i = 0; i < compiler.command.size(); ++i) {
    const std::string& word = compiler.command[i];
    if (word.starts_with("-fuse-ld=") || word.starts_with("--ld-path=")) continue;
    const bool is_pair = word == "-Xlinker" && i + 1 < compiler.command.size();
    const std::string flag = is_pair ? "-Wl," + compiler.command[++i] : word;
    if (flag.starts_with("-Wl,") && !flag.starts_with("-Wl,/") && !flag.starts_with("-Wl,-L") &&
        !flag.contains("-rpath") && !flag.contains("-shlib-undefined"))
      continue;
    words.push_back(flag);
  }
  words.append_range(Strings{"-fno-lto", "-fuse-ld=bfd"});
  compiler.command = std::move(words);
  return compiler;
}

}  // namespace

void check_dependencies(Survey& survey, Candidate& library) {
  if (is_archive(library.library)) return;
  const Compiler& compiler = survey.facts.compiler;
  const std::string dir = parent_of(library.library);
  Strings following = {"-Xlinker", "--no-as-needed", library.library};
  following.append_range(search_for_dependencies_in(dir));
  const Trial trial =
      as_trial(compiler, compile_command(with_gnu_ld(compiler), "dependencies " + library.library,
                                         {"-H"}, "int main(void) { return 0; }\n", following));
  if (!may_use_lenient_linker(survey.host, trial)) return;
  const Process& run = survey.trials.run(trial);
  const Diagnostics said(run, {dir});
  // Any other failure may be that of a toolchain which has no GNU ld.
  if (run.succeeded() || !said.says_any({"not found (try"})) return;
  library.fate = Fate::link_failed;
  library.detail = said.cause();
}

std::string include_lines(const Strings& headers) {
  std::string lines;
  for (const std::string& header : headers) lines += "#include <" + header + ">\n";
  return lines;
}

Trial link_trial_of(const Compiler& compiler, const Candidate& candidate,
                    const std::string& purpose, const std::string& source, Strings libraries) {
  const Strings before = switches_for_headers(compiler, candidate.include_dir);
  libraries.push_back(candidate.library);
  const std::string key = purpose + " " + join(libraries, " ") + " with " + candidate.include_dir;
  libraries.append_range(candidate.further_libraries);
  libraries.append_range(candidate.link_options);
  if (!is_archive(candidate.library))
    libraries.append_range(search_for_dependencies_in(parent_of(candidate.library)));
  return as_trial(compiler, compile_command(compiler, key, before, source, libraries));
}

Trial link_trial(const Compiler& compiler, const Candidate& candidate) {
  std::string source = gloo_calls;
  // The linker's option asks for this symbol too, but does not mind if there is none.
  if (is_archive(candidate.library)) {
    source += replace_all("extern const char NAME[];\nconst char *providers = NAME;\n", "NAME",
                          all_providers);
  }
  return link_trial_of(compiler, candidate, "link", source, {});
}

Trial syntax_trial_of(const Compiler& compiler, const std::string& include_dir,
                      const std::string& source) {
  Strings before = switches_for_headers(compiler, include_dir);
  before.emplace_back("-fsyntax-only");
  if (compiler.is_clang) before.emplace_back("-ferror-limit=0");
  return as_trial(compiler,
                  compile_command(compiler, "headers " + include_dir, before, source, {}));
}

Candidate inspect_library(Host& host, Source source, const std::string& path) {
  const auto with_fate = [&](Fate fate, const std::string& detail = {}) {
    return Candidate{source, path, {}, fate, detail};
  };
  const FileKind kind = host.kind(path);
  if (kind == FileKind::none && host.ask(Query::kind, path).outcome == Outcome::absent)
    return with_fate(Fate::dangling, host.link(path));
  if (kind == FileKind::dir || kind == FileKind::special) return with_fate(Fate::not_a_file);
  const Answer head = host.ask(Query::head, path);
  if (!head.ok()) return with_fate(Fate::unreadable);
  if (head.text.starts_with("!<arch>") || path.ends_with(".a")) return with_fate(Fate::archive);
  if (kind == FileKind::large && !head.text.starts_with("\177ELF")) {
    return with_fate(Fate::damaged, "it is not an ELF file");
  }
  if (name_of(parent_of(path)) == "stubs") return with_fate(Fate::stub_dir);
  return with_fate(Fate::not_judged);
}

bool inspect_header(Host& host, const std::string& header, Candidate& candidate) {
  const FileKind kind = host.kind(header);
  if (kind == FileKind::file || kind == FileKind::program) return true;
  candidate.fate = Fate::bad_header;
  candidate.detail =
      header + (kind == FileKind::large ? " is above 16 MiB" : " is not a regular file");
  return false;
}

std::string follow_inside(Host& host, const std::string& sysroot, const std::string& path) {
  if (sysroot.empty() || !is_within(path, sysroot)) return path;
  std::string result = path;
  std::string step = path;
  for (int hops = 0; hops < 16; ++hops) {
    const std::string target = host.link(step);
    if (target.empty()) break;
    if (!target.starts_with('/')) {
      step = join_path(parent_of(step), target);
    } else {
      result = step = is_within(target, sysroot) ? target : sysroot + target;
    }
  }
  return result;
}

Command control_command(const Compiler& compiler) {
  return compile_command(compiler, "link-nothing", own_switches(compiler),
                         "#include <errno.h>\nint main(void) { return errno; }\n",
                         search_for_dependencies_in("<scratch>"));
}

void read_link_result(Host& host, const Compiler& compiler, const Process& run,
                      Candidate& candidate) {
  const std::string borrowed = borrowed_header(host, run.err, candidate.include_dir);
  const std::string real_dir = parent_of(host.real_path(candidate.library));
  if (run.succeeded() && borrowed.empty()) {
    candidate.fate = Fate::chosen;
    candidate.detail.clear();
    return;
  }
  const Diagnostics said(
      run, {candidate.include_dir, parent_of(candidate.library), real_dir, compiler.sysroot});
  candidate.detail = said.cause();
  if (run.ending != Ending::exited || (run.code != 0 && said.ran_short())) {
    candidate.fate = Fate::not_judged;
  } else if (!borrowed.empty()) {
    candidate.fate = Fate::mixed_headers;
    candidate.detail = borrowed;
  } else if (said.linker_failed()) {
    name_link_failure(host, compiler, said, candidate);
  } else {
    candidate.fate = Fate::bad_header;
  }
}

}  // namespace ibdetect
