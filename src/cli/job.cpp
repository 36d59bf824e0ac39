#include "cli/job.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "checks/port/selection.h"
#include "checks/traffic/traffic.h"
#include "checks/verdict.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "detect/examine.h"
#include "fabric/meeting.h"
#include "host/files.h"
#include "host/live_host.h"
#include "ibdetect/detect.h"
#include "job/plan.h"
#include "model/check.h"
#include "render/render.h"

namespace ibdetect {
namespace {

// As a shell would exit.
constexpr int exit_cannot_execute = 126;
constexpr int exit_not_found = 127;

/// The node as it stands by itself, before any other rank has been met.
Examination alone(Examination seen) {
  std::vector<Check>& required = seen.settings.require;
  std::erase(required, Check::fabric);
  return judge(seen.settings, seen.facts);
}

std::string own_failure(const Examination& seen, const JobPlan& plan) {
  const Strings trouble = explain_trouble(seen.report);
  if (!seen.report.requirements_met && !trouble.empty()) return trouble[0];
  const Strings& command = seen.settings.command;
  if (!command.empty() && LiveHost(0, nullptr).find_program(command[0]).empty())
    return "it has no program " + command[0];
  return plan.obstacle;
}

/// A rank that cannot start comes too, so that the others stop at once and know why.
void join_the_launch(Examination& seen) {
  const Examination own = alone(seen);
  const JobPlan plan = plan_job(own);
  FabricRequest request;
  request.folder = seen.settings.peers;
  request.own_failure = own_failure(own, plan);
  request.uses_rdma = plan.uses_rdma;
  request.timeout = seen.settings.seconds();
  request.cancel = seen.settings.cancel;
  request.progress = show_progress;
  for (const Machine& machine : seen.facts.machines) {
    request.endpoints = endpoints_of(machine, seen.settings);
    request.traffic_program = machine.get<TrafficFacts>().program;
    request.traffic_env = machine.get<TrafficFacts>().env;
  }
  const FabricFacts& fabric =
      seen.facts.edit<std::optional<FabricFacts>>().emplace(meet_peers(request));
  if (fabric.agreed)
    seen.facts.machines.at(0).edit<PortChoiceFacts>().agreed = fabric.agreed->place;
  seen = judge(seen.settings, seen.facts);
}

JobPlan plan_and_explain(Settings settings, Purpose purpose) {
  settings.purpose = purpose;
  const Examination seen = examine_node(settings, purpose == Purpose::env ? failing_script : "");
  JobPlan plan = plan_job(seen);
  if (seen.report.passed(Check::fabric))
    plan.variables.push_back({variable::proved_on, LiveHost(0, nullptr).system("hostname")});
  remark(explain_trouble(seen.report));
  for (const std::string& line : {plan.obstacle, plan.choice}) {
    if (!line.empty()) remark({line});
  }
  remark(plan.warnings);
  return plan;
}

void raise_memlock_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_MEMLOCK, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_MEMLOCK, &limit);  // the port check reads what came of it
}

}  // namespace

Examination examine_node(Settings settings, const char* last_words) {
  const InterruptGuard guard(last_words);
  settings.cancel = InterruptGuard::flag();
  settings.plan_variables.append_range(job_variables());
  Examination seen = examine(settings);
  if (!seen.settings.peers.empty()) join_the_launch(seen);
  return seen;
}

int run_env(Settings settings) {
  const JobPlan plan = plan_and_explain(std::move(settings), Purpose::env);
  print_script(render_env(plan));
  return plan.outcome == Status::pass ? exit_yes : exit_no;
}

int run_job(Settings settings) {
  for (const std::vector<Check>& checks : {settings.require, settings.with}) {
    for (const Check check : checks) {
      if (rests_on(check, Check::build))
        throw Error(std::string("run starts no compiler, so it has no check ") + to_string(check));
    }
  }
  raise_memlock_limit();
  settings.mode = Mode::off;  // nothing is built
  settings.require.push_back(Check::port);
  const JobPlan plan = plan_and_explain(settings, Purpose::run);
  if (plan.outcome != Status::pass) return exit_status_of(plan.outcome);

  for (const auto& [name, value] : plan.variables) {
    const int result = value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
    if (result != 0) throw Error("cannot set " + name + ": " + error_text(errno));
  }
  std::vector<char*> argv;
  for (std::string& word : settings.command) argv.push_back(word.data());
  argv.push_back(nullptr);
  ::execvp(argv[0], argv.data());
  const int error = errno;
  remark({"cannot start " + settings.command[0] + ": " + error_text(error)});
  return error == ENOENT ? exit_not_found : exit_cannot_execute;
}

}  // namespace ibdetect
