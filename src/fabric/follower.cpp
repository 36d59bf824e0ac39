#include <cerrno>
#include <set>

#include "fabric/folder.h"
#include "fabric/stop.h"
#include "fabric/tester.h"
#include "host/files.h"
#include "support/path.h"

namespace ibdetect::fabric {
namespace {

class Follower {
 public:
  explicit Follower(const Rank& self)
      : self_(self), tester_(self, [&self] { self.stop_if_cancelled(); }) {}

  FabricFacts run() {
    FabricFacts facts;
    try {
      facts = take_part();
    } catch (const Stop& stop) {
      facts = give_up(stop.facts);
    }
    if (facts.fault == FabricFault::none) {
      if (endpoint_) {
        facts.agreed = self_.request.endpoints[*endpoint_];
      } else {
        facts =
            failure(FabricFault::damaged_file, "the verdict in " + own_ + " came before any test");
      }
    }
    // This tells rank 0 that the verdict was read, so the hello goes last.
    if (!last_reply_.empty()) ::unlink(last_reply_.c_str());
    for (const std::string& meeting : greeted_) ::unlink(mail_path(meeting, "0").c_str());
    return facts;
  }

 private:
  FabricFacts take_part() {
    if (const auto refusal = find_own_meeting()) return *refusal;
    std::optional<Wait> wait(std::in_place, self_, own_, self_.for_reply());
    do {
      self_.stop_if_cancelled();
      const auto names = list_names(self_, own_);
      if (!names) throw_lost("left " + self_.request.folder + " without a verdict");
      if (std::ranges::contains(*names, "verdict")) {
        if (const auto verdict = read_verdict(self_, own_)) return *verdict;
      }
      if (take_pulse(own_, *names)) wait->renew();
      if (answer_call(*names)) wait.emplace(self_, own_, self_.for_reply());
    } while (wait->again());
    throw_lost("stopped answering for " + format_decimal(self_.for_reply()) + " s");
  }

  /// Greets every open meeting of this launch's name, since a killed job may have left one, until
  /// one calls this process. Returns the verdict if a meeting ends before that.
  std::optional<FabricFacts> find_own_meeting() {
    const std::string& folder = self_.request.folder;
    const std::string prefix = meeting_prefix(self_.launch);
    Wait wait(self_, folder, self_.for_arrival());
    const auto show_from = Clock::now() + as_duration(1);
    do {
      self_.stop_if_cancelled();
      const auto entries = list_names(self_, folder);
      if (!entries) throw_unusable(self_, "list", folder, ENOENT);
      for (const std::string& entry : *entries) {
        const std::string meeting = join_path(folder, entry);
        if (!entry.starts_with(prefix) || foreign_.contains(meeting)) continue;
        if (auto verdict = visit(meeting, wait)) return verdict;
        if (!own_.empty()) return std::nullopt;
      }
      if (!living_.empty() && !std::ranges::contains(*entries, name_of(living_))) {
        throw_lost("left " + folder + " without a verdict");
      }
      if (living_.empty() && Clock::now() > show_from) self_.show("waiting for rank 0");
    } while (wait.again());
    const std::string limit = format_decimal(self_.for_arrival()) + " s";
    if (!living_.empty()) throw_lost("stopped answering for " + limit);
    throw Stop(FabricFault::rank_missing, "rank 0 did not come to " + folder + " within " + limit +
                                              ", as " + self_.launch.node + " sees that folder");
  }

  std::optional<FabricFacts> visit(const std::string& meeting, Wait& wait) {
    if (!std::ranges::contains(greeted_, meeting)) {
      greet(meeting);
      return std::nullopt;
    }
    const Strings names = list_names(self_, meeting).value_or(Strings());
    if (std::ranges::contains(names, "call-1")) {
      if (const auto order = read_order(meeting + "/call-1")) {
        own_ = meeting;
        obey(*order, "1");
        return std::nullopt;
      }
    }
    if (std::ranges::contains(names, "verdict")) {
      auto verdict = read_verdict(self_, meeting);
      if (verdict && verdict->fault != FabricFault::none) return verdict;
    }
    if (take_pulse(meeting, names)) wait.renew();
    return std::nullopt;
  }

  void greet(const std::string& meeting) {
    Strings names;
    try {
      names = list_names(self_, meeting).value_or(Strings());
    } catch (const Stop&) {
      return;  // rank 0 makes a folder that its ranks can list, so this is not ours
    }
    // One that went ahead without this process belongs to an earlier launch.
    if (std::ranges::contains(names, "call-1") || std::ranges::contains(names, "verdict"))
      foreign_.insert(meeting);
    if (foreign_.contains(meeting) || !std::ranges::contains(names, "in")) return;
    const int error = write_atomically(mail_path(meeting, "0"), encode(self_.hello()));
    if (error == ENOSPC || error == EDQUOT || error == EFBIG || error == EROFS) {
      throw_unusable(self_, "write to", self_.request.folder, error);
    }
    if (error != 0) return;
    greeted_.push_back(meeting);
    for (const std::string& name : names) seen_pulses_.insert(join_path(meeting, name));
  }

  /// True if rank 0 has given a new sign of life.
  bool take_pulse(const std::string& meeting, const Strings& names) {
    bool found = false;
    for (const std::string& name : names) {
      const std::string path = join_path(meeting, name);
      if (!name.starts_with("pulse-") || !seen_pulses_.insert(path).second) continue;
      found = true;
      living_ = meeting;
      // Only a terminal shows the text, and a thousand readers would burden the file server.
      if (!leader_node_.empty() && ::isatty(STDERR_FILENO) == 0) continue;
      if (const auto text = read_message(self_, path, largest_mail)) {
        const auto pulse = decode<Pulse>(*text, path);
        leader_node_ = pulse.node;
        self_.show(pulse.awaited);
      }
    }
    return found;
  }

  /// True if there was a new call for this rank.
  bool answer_call(const Strings& names) {
    const std::string next = std::to_string(calls_ + 1);
    const bool test = tests_ && std::ranges::contains(names, "call-" + next);
    if (!test && (confirmed_ || !std::ranges::contains(names, "confirm"))) return false;
    const std::string path = own_ + (test ? "/call-" + next : "/confirm");
    const auto order = read_order(path);
    if (!order) throw_damaged(path, "it has no line for " + name_ranks({self_.launch.rank}));
    confirmed_ = !test;
    obey(*order, test ? next : "confirm");
    return true;
  }

  /// This process's line of a call; empty if it has none.
  std::optional<Order> read_order(const std::string& path) {
    const std::string call = read_message(self_, path, largest_call).value_or("");
    std::string_view rest = after(call, "\n" + signature(self_) + " ");
    if (rest.empty()) return std::nullopt;
    std::string_view first = call;
    leader_node_ = decode<Pulse>(next_line(first), path).node;
    auto order = decode<Order>(next_line(rest), path);
    if (order.endpoint >= self_.request.endpoints.size()) {
      throw_damaged(path, "it names a port that this rank does not have");
    }
    return order;
  }

  void obey(const Order& order, const std::string& round) {
    ++calls_;
    tests_ = order.step != Step::wait && order.step != Step::confirm;
    if (order.step == Step::wait) return;
    endpoint_ = order.endpoint;
    const std::string path = mail_path(own_, round);
    write_message(self_, path, encode(tests_ ? tester_.carry_out(order) : Reply()));
    if (!last_reply_.empty()) ::unlink(last_reply_.c_str());
    last_reply_ = path;
  }

  /// Stops the other ranks too, unless a verdict came first, which then holds for this one.
  FabricFacts give_up(const FabricFacts& reason) {
    FabricFacts facts = reason;
    for (const std::string& meeting : own_.empty() ? greeted_ : Strings{own_}) {
      try {
        const FabricFacts verdict = decide(self_, meeting, reason);
        if (meeting == own_) facts = verdict;
      } catch (const Stop&) {
        continue;  // rank 0 will miss this rank, and stop the others
      }
    }
    return facts;
  }

  [[noreturn]] void throw_lost(const std::string& what) const {
    throw Stop(FabricFault::rank_lost, rank_on(0, leader_node_) + " " + what,
               split(leader_node_, " "));
  }

  [[nodiscard]] std::string mail_path(const std::string& meeting, const std::string& round) const {
    return meeting + "/in/" + round + "." + signature(self_);
  }

  const Rank& self_;
  Tester tester_;
  Strings greeted_;
  std::set<std::string> foreign_;
  std::set<std::string> seen_pulses_;
  std::string living_;  ///< the meeting whose rank 0 was last seen alive
  std::string own_;     ///< the meeting that has called this process
  std::string leader_node_;
  std::string last_reply_;
  std::size_t calls_ = 0;
  bool tests_ = false;  ///< this rank runs its node's tests
  bool confirmed_ = false;
  std::optional<std::size_t> endpoint_;
};

}  // namespace

FabricFacts follow(const Rank& self) { return Follower(self).run(); }

}  // namespace ibdetect::fabric
