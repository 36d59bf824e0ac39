"""A program that links the installed IBDetect::probe, as a C++ user's would."""

import os

import pytest

from sandbox import SANITIZED, SANITIZER_FLAGS, SYSTEM_LIBRARY, Sandbox

PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(consumer CXX)
find_package(IBDetect REQUIRED)
find_package(Threads REQUIRED)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE IBDetect::probe Threads::Threads)
"""

# It writes only to a file, so anything on its standard streams came from the library.
SOURCE = r"""
#include <ibdetect/detect.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <sstream>
#include <thread>

std::string answer(const ibdetect::Options& options) {
  std::ostringstream text;
  try {
    const ibdetect::Report report = ibdetect::detect(options);
    text << to_string(report.outcome) << '|' << (report.verbs ? report.verbs->library : "") << '|'
         << (report.selected ? report.selected->device : "") << '|' << report.reason;
    for (const auto& [check, result] : report.checks) text << '|' << result.summary;
    for (const auto& finding : report.findings) text << '|' << finding.message;
    for (const auto& step : report.search) text << '|' << step.path << ' ' << step.result;
  } catch (const ibdetect::Error& error) {
    text << "Error|" << error.what();
  }
  return text.str();
}

long open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

// Each argument starts one call, and all of them run at once.
int main(int count, char** words) {
  const long descriptors = open_descriptors();
  std::atomic<bool> cancel{false};
  std::vector<std::future<std::string>> answers;
  for (const std::string& word : std::vector<std::string>(words + 1, words + count)) {
    const std::string name = word.substr(0, word.find('='));
    const std::string value = word.substr(word.find('=') + 1);
    ibdetect::Options options;
    if (name == "devinfo" || name == "cancel") options.devinfo = value;
    if (name == "timeout") options.timeout = std::stod(value);
    if (name == "replay") options.replay = value;
    if (name == "device") options.device = value;
    if (name == "cancel") options.cancel = &cancel;
    answers.push_back(std::async(std::launch::async, answer, options));
    if (name != "cancel") continue;
    std::string started;
    std::ifstream(value + ".started") >> started;
    cancel = true;
  }
  std::ofstream file("answers");
  for (auto& each : answers) file << each.get() << '\n';
  file.close();
  const bool handlers_untouched = std::signal(SIGTERM, SIG_DFL) == SIG_DFL;
  return open_descriptors() == descriptors && handlers_untouched ? 0 : 1;
}
"""


@pytest.fixture(scope="module")
def consumer(prefix, tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("consumer"), prefix)
    box.write("CMakeLists.txt", PROJECT)
    box.write("consumer.cpp", SOURCE)
    box.check("cmake", "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}",
              f"-DCMAKE_CXX_FLAGS={SANITIZER_FLAGS}", "-DIBDETECT_MODE=off")
    box.check("cmake", "--build", "build")
    return box.root / "build/consumer"


@pytest.fixture
def ask(box, consumer):
    """Returns the fields of each call's answer, once the library is seen to have left no trace."""
    def ask(*calls, launcher=(), **env):
        result = box.call(*launcher, consumer, *calls, IBDETECT_TIMEOUT=300, **env)
        assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
        assert list((box.root / "tmp").iterdir()) == []
        return [line.split("|") for line in (box.root / "answers").read_text().splitlines()]
    return ask


def test_threads_get_equal_reports_and_nothing_is_printed(box, ask):
    box.devinfo(then="echo 'libibverbs: Warning: noise' >&2")
    alone, = ask("default")
    assert (alone[0], alone[2]) == ("pass", "mlx5_0")
    assert SYSTEM_LIBRARY.samefile(alone[1])
    assert ask(*["default"] * 12) == [alone] * 12


def test_threads_with_different_options_get_their_own_answers(box, ask):
    calls = [f"devinfo={box.devinfo(name='with')}", f"devinfo={box.no_device('without')}"]
    answers = [(answer[0], answer[2]) for answer in ask(*calls * 4)]
    assert answers == [("pass", "mlx5_0"), ("fail", "")] * 4


@pytest.mark.parametrize("call, env, cause", [
    ("timeout=-1", {}, "timeout"),
    ("timeout=nan", {}, "timeout"),
    ("device=mlx5_0:x", {}, "mlx5_0:x"),
    ("replay=absent.json", {}, "absent.json"),
    ("default", {"IBDETECT_MODE": "perhaps"}, "IBDETECT_MODE"),
])
def test_a_bad_setting_throws_error(ask, call, env, cause):
    (kind, message, *_), = ask(call, **env)
    assert kind == "Error"
    assert cause in message


def test_cancelling_one_call_ends_its_child_and_spares_the_others(box, ask):
    box.devinfo()
    tool = box.script("hanging", 'echo $$ >"$0.pid"; echo yes >"$0.started"; exec sleep 900')
    os.mkfifo(f"{tool}.started")
    other, cancelled = ask("default", f"cancel={tool}")
    assert (other[0], cancelled) == ("pass", ["Error", "interrupted"])
    assert not os.path.exists(f"/proc/{int((box.root / 'hanging.pid').read_text())}")


@pytest.mark.skipif(SANITIZED, reason="the leak checker needs SIGCHLD itself")
def test_a_caller_that_ignores_sigchld_is_told_so(box, ask):
    box.devinfo()
    answer, = ask("default", launcher=("env", "--ignore-signal=CHLD"))
    assert answer[0] == "unknown"
    assert "SIGCHLD" in answer[3]
