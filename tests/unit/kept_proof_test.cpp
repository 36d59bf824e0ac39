// The kept proof of the link, on real files and with real compilers: whatever changes between two
// runs, the answer equals a fresh one.
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>
#include <thread>

#include "detect/examine.h"
#include "host/files.h"
#include "host/live_host.h"
#include "render/render.h"

namespace ibdetect {
namespace {

constexpr const char* lay_out_machine = R"sh(
for lib in "/usr/lib/$(uname -m)-linux-gnu" /usr/lib64 /usr/lib; do
  [ ! -e "$lib/libibverbs.so" ] || break
done
mkdir -p 'p q/lib' 'p q/include' first/lib headers/linux libs tools bin elsewhere proof
cp -L "$lib/libibverbs.so" "$lib/libmlx5.so" 'p q/lib'
cp -rL /usr/include/infiniband 'p q/include'
echo '#define SAME_SIZE' >> 'p q/include/infiniband/verbs_api.h'
ln -s ../elsewhere/errno.h headers/errno.h
ln -s ../elsewhere/libgcc_s.so libs/libgcc_s.so
echo '{ local: *; };' > version-script
echo -O1 > response-file
mkdir wrapper
printf '#!/bin/sh\n. %s/wrapper/settings\nexec cc $extra "$@"\n' "$PWD" > bin/wrapped-cc
chmod +x bin/wrapped-cc
cc -x c - -o bin/compiled-wrapper <<END
#include <unistd.h>
int main(int count, char **words) { return execv("$PWD/bin/wrapped-cc", words); }
END
echo extra= > wrapper/settings
echo 'int unrelated;' | cc -shared -x c - -Wl,-soname,libnl-3.so.200 -o empty.so
cp -L /usr/bin/as tools/as
# It reads to the end first, or its words would land at random among the compiler's.
printf '#!/bin/sh\ncat >/dev/null; echo "as: error: spoilt" >&2; exit 1\n' > failing-as
)sh";

// `spoil FILE` changes it in place and keeps its size and modification time.
constexpr const char* shell_functions = R"sh(
spoil() {
  cp -p "$1" saved
  sed 's/define SAME/error  SAME/; s/ELF/elf/; s/local:/wrong:/' saved > "$1"
  touch -r saved "$1"
}
mend() { cat saved > "$1"; touch -r saved "$1"; }
bad() { mkdir -p "$(dirname "$1")"; echo '#error bad' > "$1"; }
)sh";

struct Change {
  const char* make;
  const char* undo;
};

// Each of these changes the answer of gcc with GNU ld.
constexpr std::array<Change, 20> changes = {{
    {"spoil 'p q/include/infiniband/verbs_api.h'", "mend 'p q/include/infiniband/verbs_api.h'"},
    {"spoil 'p q/lib/libibverbs.so'", "mend 'p q/lib/libibverbs.so'"},
    {"spoil 'p q/lib/libmlx5.so'", "mend 'p q/lib/libmlx5.so'"},
    {"spoil version-script", "mend version-script"},
    {"cp -p tools/as saved; cat failing-as > tools/as; touch -r saved tools/as", "mend tools/as"},
    {"mv 'p q/include/infiniband/verbs_api.h' moved",
     "mv moved 'p q/include/infiniband/verbs_api.h'"},
    {"bad headers/stdint.h", "rm headers/stdint.h"},
    {"bad headers/linux/types.h", "rm headers/linux/types.h"},
    {"bad headers/bits/types/time_t.h", "rm -r headers/bits"},
    {"bad headers/stdc-predef.h", "rm headers/stdc-predef.h"},
    {"bad absent-headers/string.h", "rm -r absent-headers"},
    {"bad elsewhere/errno.h", "rm elsewhere/errno.h"},
    {"echo ')' > libs/libc.so", "rm libs/libc.so"},
    {"echo ')' > elsewhere/libgcc_s.so", "rm elsewhere/libgcc_s.so"},
    {"mkdir absent-libs; echo ')' > absent-libs/libgcc.a", "rm -r absent-libs"},
    {"cp empty.so 'p q/lib/libnl-3.so.200'", "rm 'p q/lib/libnl-3.so.200'"},
    {"for n in ld ld.lld ld.gold; do ln -s /bin/false tools/$n; done", "rm tools/ld*"},
    {R"(printf '*cpp:\n-Dint=)\n\n' > tools/specs)", "rm tools/specs"},
    {"mv bin/compiler moved; ln -s /bin/false bin/compiler", "mv moved bin/compiler"},
    {"cp 'p q/lib/'* first/lib; cp -r 'p q/include' first", "rm -r first/include first/lib/*"},
}};

class CompilerCounter final : public Host {
 public:
  Answer answer(Query query, const std::string& subject) override {
    return live_.answer(query, subject);
  }
  const Process& run(const Command& command) override {
    start(command);
    return live_.run(command);
  }
  void start(const Command& command) override {
    if (command.scratch && !std::ranges::contains(command.argv, "-###"))
      add_once(compiler_runs, command.key);
    live_.start(command);
  }

  Strings compiler_runs;

 private:
  LiveHost live_{600, nullptr};
};

class KeptProof : public testing::Test {
 protected:
  void SetUp() override {
    root = testing::TempDir() + "kept-proof.XXXXXX";
    ASSERT_NE(::mkdtemp(root.data()), nullptr);
    shell(lay_out_machine);
    set_variable("PATH", root + "/bin:" + LiveHost(0, nullptr).env("PATH"));
    set_variable("CPATH", root + "/absent-headers:" + root + "/headers");
    settings.require = {Check::build};
    settings.with = {Check::mlx5};
    settings.mode = Mode::off;

    settings.compiler = root + "/bin/compiler";
    settings.build.prefixes = {root + "/first", root + "/p q"};
    settings.build.compiler_flags = {"-L" + root + "/absent-libs", "-L" + root + "/libs",
                                     "-B" + root + "/tools",
                                     "-Wl,--version-script=" + root + "/version-script"};
  }

  void TearDown() override {
    for (const auto& [name, value] : earlier_) {
      value.ok() ? ::setenv(name.c_str(), value.text.c_str(), 1) : ::unsetenv(name.c_str());
    }
    remove_tree(root);
  }

  void set_variable(const std::string& name, const std::string& value) {
    earlier_.emplace(name, LiveHost(0, nullptr).ask(Query::env, name));
    ::setenv(name.c_str(), value.c_str(), 1);
  }

  void shell(const std::string& script) const {
    LiveHost host(600, nullptr);
    const std::string whole = "cd " + shell_quote(root) + shell_functions + script;
    const Process& run = host.run({"shell", {"/bin/sh", "-ec", whole}, {"CPATH="}, false, {}});
    ASSERT_TRUE(run.succeeded()) << script << "\n" << run.err;
  }

  void use_compiler(const std::string& name) const {
    shell("path=$(command -v " + name + "); ln -sf \"$path\" bin/compiler");
  }

  std::string answer(bool keeping) {
    CompilerCounter host;
    settings.build.proof_dir = keeping ? root + "/proof/folder" : "";
    std::string json = render_json(examine(host, settings).report);
    compiler_runs = host.compiler_runs;
    return json;
  }

  /// Files that have only just changed are not trusted, so this may take a few runs.
  bool comes_to_need_no_compiler(int most_runs = 40) {
    for (int runs = 0; runs < most_runs; ++runs) {
      std::this_thread::sleep_for(std::chrono::milliseconds(25));
      last_answer = answer(true);
      if (compiler_runs.empty()) return true;
    }
    return false;
  }

  /// Makes every change, each on top of a kept proof, and says how many mattered.
  std::size_t try_changes(unsigned seed) {
    std::mt19937 random(seed);
    std::array order = changes;
    std::ranges::shuffle(order, random);
    const std::string sound = answer(false);
    std::size_t mattered = 0;
    for (const Change& change : order) {
      SCOPED_TRACE(change.make);
      EXPECT_TRUE(comes_to_need_no_compiler()) << join(compiler_runs, "\n");
      EXPECT_EQ(last_answer, sound);
      shell(change.make);
      const std::string fresh = answer(false);
      if (fresh != sound) ++mattered;
      for (auto runs = random() % 2; runs < 2; ++runs) EXPECT_EQ(answer(true), fresh);
      shell(change.undo);
      if (HasFailure()) break;
    }
    return mattered;
  }

  std::string root;
  Settings settings;
  Strings compiler_runs;
  std::string last_answer;

 private:
  std::map<std::string, Answer> earlier_;
};

TEST_F(KeptProof, EqualsAFreshAnswerAfterEveryChangeWithAWrappedGcc) {
  use_compiler("wrapped-cc");
  EXPECT_EQ(try_changes(1), changes.size());
}

TEST_F(KeptProof, EqualsAFreshAnswerWithClangAndLld) {
  use_compiler("clang-22");
  settings.build.compiler_flags.emplace_back("-fuse-ld=lld");
  // clang reads neither a specs file nor stdc-predef.h, and needs no assembler. lld does not open
  // the libraries that libibverbs needs.
  EXPECT_GE(try_changes(2), changes.size() - 4);
}

TEST_F(KeptProof, FollowsFlagsAndVariables) {
  use_compiler("gcc");
  shell("bad spoilt/stdint.h");
  ASSERT_TRUE(comes_to_need_no_compiler());
  settings.build.compiler_flags.emplace_back("-lno-such-library");
  EXPECT_NE(answer(true), last_answer);
  settings.build.compiler_flags.pop_back();
  set_variable("OLDPWD", "/elsewhere");
  EXPECT_EQ(answer(true), last_answer);
  EXPECT_TRUE(compiler_runs.empty());
  settings.with.clear();
  for (const char* symbol : {"ibv_post_send", "ibv_none"}) {
    settings.verbs_symbols = {symbol};
    const std::string fresh = answer(false);
    EXPECT_TRUE(comes_to_need_no_compiler()) << symbol << ": " << join(compiler_runs, "\n");
    EXPECT_EQ(last_answer, fresh);
  }
  settings.verbs_symbols.clear();
  ASSERT_TRUE(comes_to_need_no_compiler());
  set_variable("C_INCLUDE_PATH", root + "/spoilt");
  EXPECT_NE(answer(true), last_answer);
}

TEST_F(KeptProof, FollowsTheSettingsOfACompiledWrapper) {
  use_compiler("compiled-wrapper");
  shell("bad spoilt/stdint.h; bad spoilt/forced.h");
  const std::string sound = answer(false);
  for (const char* setting : {"extra=-lno-such-library", "export CPATH=$PWD/spoilt",
                              "extra=\\'-include $PWD/spoilt/forced.h\\'"}) {
    ASSERT_TRUE(comes_to_need_no_compiler());
    EXPECT_EQ(last_answer, sound);
    shell("echo " + std::string(setting) + " > wrapper/settings");
    const std::string fresh = answer(false);
    EXPECT_NE(fresh, sound) << setting;
    EXPECT_EQ(answer(true), fresh) << setting;
    shell("echo extra= > wrapper/settings");
  }
}

TEST_F(KeptProof, DoesWithoutALinkerThatCannotListItsFiles) {
  use_compiler("gcc");
  const std::string sound = answer(false);
  shell(R"sh(cat > tools/ld <<'END'
#!/bin/sh
case "$*" in *--dependency-file*) echo "ld: unrecognized option '--dependency-file'" >&2; exit 1; esac
exec /usr/bin/ld "$@"
END
chmod +x tools/ld)sh");
  EXPECT_EQ(answer(true), sound);
}

TEST_F(KeptProof, IsNotKeptForAResponseFileOrALinkerThatIsAScript) {
  use_compiler("gcc");
  settings.build.compiler_flags.push_back("@" + root + "/response-file");
  EXPECT_FALSE(comes_to_need_no_compiler(2));
  settings.build.compiler_flags.pop_back();
  shell(R"(printf '#!/bin/sh\nexec /usr/bin/ld "$@"\n' > tools/ld; chmod +x tools/ld)");
  EXPECT_FALSE(comes_to_need_no_compiler(2));
  EXPECT_EQ(last_answer, answer(false));
}

TEST_F(KeptProof, ADamagedRecordIsIgnored) {
  use_compiler("gcc");
  for (const char* damage :
       {"sed -i s/verbs.h/verbs.H/", "truncate -s -1", "truncate -s 0", "truncate -s 2G"}) {
    ASSERT_TRUE(comes_to_need_no_compiler());
    shell(damage + std::string(" proof/folder/*"));
    EXPECT_EQ(answer(true), last_answer) << damage;
    EXPECT_FALSE(compiler_runs.empty()) << damage;
  }
  shell("rm -r proof/folder; mkfifo proof/folder");
  EXPECT_EQ(answer(true), last_answer);
}

}  // namespace
}  // namespace ibdetect
