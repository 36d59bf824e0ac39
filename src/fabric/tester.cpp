#include "fabric/tester.h"

#include <fcntl.h>
#include <poll.h>

#include <cerrno>

#include "host/files.h"

namespace ibdetect::fabric {
namespace {

constexpr std::string_view failed_mark = "failed: ";

Reply untested(const std::string& how) { return {{}, printable(how), true}; }

}  // namespace

Reply Tester::carry_out(const Order& order) {
  if (order.cards.empty()) return {};
  if (order.step == Step::open) {
    start(order);
  } else if (order.step == Step::connect) {
    tell(join(order.cards, "\n"));
  } else {
    // The program must give up on a partner before we give up on the program.
    tell(std::to_string(static_cast<long>(self_.for_step() * 750)));
  }
  if (!failed_.failure.empty()) return failed_;

  Reply reply = await_lines(order.cards.size());
  for (std::string& line : reply.lines) {
    const bool failed = line.starts_with(failed_mark);
    if (failed) line.erase(0, failed_mark.size());
    if (order.step != Step::open) {
      line = !failed && line == "ok" ? "" : or_else(line, "no cause given");
    } else if (failed) {
      reply.failure = or_else(line, "no cause given");
    }
  }
  if (!reply.failure.empty()) failed_ = reply;
  return reply;
}

void Tester::start(const Order& order) {
  program_.reset();
  bytes_taken_ = 0;
  failed_ = {};
  const FabricRequest& request = self_.request;
  std::array<int, 2> ends{};
  if (request.traffic_program.empty()) {
    failed_ = untested("the program ib-detect-traffic was not found");
    return;
  }
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    failed_ = untested("no pipe can be opened: " + error_text(errno));
    return;
  }
  write_end_.reset(ends[1]);
  read_end_.reset(::fcntl(Descriptor(ends[0]).get(), F_DUPFD, 3));  // the program inherits this one
  const Selection& place = request.endpoints.at(order.endpoint).place;
  Command command;
  command.argv = {request.traffic_program,
                  place.device,
                  std::to_string(place.port),
                  std::to_string(place.gid_index.value_or(0)),
                  std::to_string(order.cards.size()),
                  std::to_string(read_end_.get())};
  command.env = request.traffic_env;
  program_ = std::make_unique<Child>(command, INT64_MAX / 2);
}

void Tester::tell(const std::string& text) {
  const std::string line = text + "\n";
  if (failed_.failure.empty() && ::write(write_end_.get(), line.data(), line.size()) < 0) {
    failed_ = untested("the traffic program cannot be reached: " + error_text(errno));
  }
}

Reply Tester::await_lines(std::size_t count) {
  const auto deadline = Clock::now() + as_duration(self_.for_step());
  for (bool late = false;; late = Clock::now() >= deadline) {
    program_->advance();
    const std::string& out = program_->result().out;
    std::string_view rest = std::string_view(out).substr(bytes_taken_);
    Reply reply;
    while (reply.lines.size() < count && rest.contains('\n')) {
      reply.lines.push_back(printable(excerpt(next_line(rest))));
    }
    if (reply.lines.size() == count) {
      bytes_taken_ = out.size() - rest.size();
      return reply;
    }
    if (late || !program_->running()) return silence();
    while_waiting_();
    pollfd output{program_->pipes()[0], POLLIN, 0};
    ::poll(&output, 1, output.fd < 0 ? 1 : 50);
  }
}

/// Why the program has not answered.
Reply Tester::silence() const {
  const std::string& name = self_.request.traffic_program;
  if (program_->running()) {
    return untested(name + " gave no answer within " + format_decimal(self_.for_step()) + " s");
  }
  const Process& run = program_->result();
  const std::string cause = excerpt(after(run.out.substr(bytes_taken_), failed_mark));
  if (!cause.empty()) return {{}, printable(cause), false};
  return untested(name + (run.ending == Ending::signalled
                              ? " crashed with signal " + std::to_string(run.code)
                              : " gave no answer: " + excerpt(run.err)));
}

}  // namespace ibdetect::fabric
