#include <sys/stat.h>

#include <cerrno>
#include <numeric>
#include <set>

#include "fabric/folder.h"
#include "fabric/roster.h"
#include "fabric/stop.h"
#include "fabric/tester.h"
#include "host/files.h"
#include "support/path.h"

namespace ibdetect::fabric {
namespace {

using Ranks = std::vector<std::size_t>;

class Leader {
 public:
  explicit Leader(const Rank& self)
      : self_(self),
        meeting_(join_path(self.request.folder, meeting_prefix(self.launch) + self.token)),
        inbox_(meeting_ + "/in"),
        roster_(self.launch.size),
        tester_(self, [this] { keep_alive(); }) {}

  FabricFacts run() {
    FabricFacts facts;
    try {
      facts = conduct();
    } catch (const Stop& stop) {
      facts = stop.facts;
    }
    facts.rounds = round_ + 1;
    bool announced = true;
    try {
      facts = decide(self_, meeting_, facts);
    } catch (const Stop& stop) {
      announced = false;
      if (facts.fault == FabricFault::none) facts = stop.facts;
    }
    const bool start = facts.fault == FabricFault::none;
    if (start) facts.agreed = agreed_;
    // A rank that finds the meeting gone does not start, so that verdict stays until it is read.
    if (!announced || await_departures() || !start) remove_meeting();
    return facts;
  }

 private:
  FabricFacts conduct() {
    for (const std::string& folder : {meeting_, inbox_}) {
      if (::mkdir(folder.c_str(), 0777) != 0)
        throw_unusable(self_, "write to", self_.request.folder, errno);
    }
    take_roll();
    seating_ = seat(roster_);
    Proof proof = prove(seating_.nodes, [this](const auto& orders) { return ask_testers(orders); });
    Ranks everyone(roster_.size());
    std::ranges::iota(everyone, 0);
    proof.facts.nodes = nodes_of(roster_, everyone).size();
    if (proof.network.empty()) return proof.facts;

    agreed_ = self_.request.endpoints[proof.network[0]];
    if (roster_.size() > seating_.testers.size()) {
      // The ranks that tested nothing must learn their endpoint, and show that they still live.
      std::map<std::size_t, Order> orders;
      for (const std::size_t rank : everyone) {
        orders[rank] = {Step::confirm, proof.network[seating_.node_of[rank]], {}};
      }
      hold_round(orders);
    }
    self_.stop_if_cancelled();
    return proof.facts;
  }

  void take_roll() {
    // Through its own words, so that it looks just like another rank on its node.
    roster_[0] = {signature(self_), decode<Hello>(encode(self_.hello()), meeting_)};
    for (std::size_t rank = 1; rank < roster_.size(); ++rank) awaited_.insert(rank);
    gather(self_.for_arrival(), [this](std::size_t rank, const std::string& sender,
                                       const std::string& text, const std::string& path) {
      roster_[rank] = {sender, decode<Hello>(text, path)};
    });
    require_fit(
        roster_, self_.launch,
        "to " + self_.request.folder + " within " + format_decimal(self_.for_arrival()) + " s");
  }

  std::vector<Reply> ask_testers(const std::vector<Order>& for_nodes) {
    std::map<std::size_t, Order> orders;
    // The first call has a line for every rank, by which it knows this meeting to be its own.
    for (std::size_t rank = 0; round_ == 0 && rank < roster_.size(); ++rank) orders[rank] = {};
    for (std::size_t node = 0; node < for_nodes.size(); ++node) {
      orders[seating_.testers[node]] = for_nodes[node];
    }
    std::map<std::size_t, Reply> by_rank = hold_round(orders);
    std::vector<Reply> replies;
    for (const std::size_t rank : seating_.testers) replies.push_back(std::move(by_rank[rank]));
    return replies;
  }

  std::map<std::size_t, Reply> hold_round(const std::map<std::size_t, Order>& orders) {
    std::string call = encode(Pulse{self_.launch.node, {}});
    for (const auto& [rank, order] : orders) {
      if (rank == 0) continue;
      call += roster_[rank].signature + " " + encode(order);
      if (order.step != Step::wait) awaited_.insert(rank);
    }
    ++round_;
    write_message(self_, meeting_ + (confirming() ? "/confirm" : "/call-" + std::to_string(round_)),
                  call);

    std::map<std::size_t, Reply> replies = {{0, tester_.carry_out(orders.at(0))}};
    gather(self_.for_reply(), [&](std::size_t rank, const std::string&, const std::string& text,
                                  const std::string& path) {
      const Reply& reply = replies[rank] = decode<Reply>(text, path);
      if (reply.failure.empty() && reply.lines.size() != orders.at(rank).cards.size()) {
        throw_damaged(path, "it does not answer what was asked");
      }
    });
    if (awaited_.empty()) return replies;
    silent_ = awaited_;
    const Ranks lost(awaited_.begin(), awaited_.end());
    throw Stop(FabricFault::rank_lost,
               name_members(roster_, lost) + " stopped answering for " +
                   format_decimal(self_.for_reply()) + " s",
               nodes_of(roster_, lost));
  }

  /// Passes this round's mail to `take`, until no rank is awaited or none has written for
  /// `seconds`.
  template <class Take>
  void gather(double seconds, Take take) {
    const std::string prefix = (confirming() ? "confirm" : std::to_string(round_)) + ".";
    Wait wait(self_, inbox_, seconds);
    do {
      const auto names = list_names(self_, inbox_);
      if (!names) throw_unusable(self_, "list", inbox_, ENOENT);
      for (const std::string& name : *names) {
        const std::string sender(after(name, "."));
        const std::size_t rank = writer_of(name);
        if (rank >= roster_.size()) continue;
        refuse_twin(rank, sender);
        if (!name.starts_with(prefix) || !awaited_.contains(rank)) continue;
        const std::string path = join_path(inbox_, name);
        const auto text = read_message(self_, path, largest_mail);
        if (!text) continue;
        take(rank, sender, *text, path);
        awaited_.erase(rank);
        wait.renew();
        keep_alive();
      }
      keep_alive();
    } while (!awaited_.empty() && wait.again());
  }

  /// The rank in a name of the form ROUND.RANK.TOKEN. Any other name gives no rank of this launch.
  [[nodiscard]] std::size_t writer_of(const std::string& name) const {
    const Strings parts = split(name, ".");
    const bool is_mail = parts.size() == 3 && parts[2].size() == self_.token.size();
    return is_mail ? leading_number(parts[1]).value_or(most_ranks) : most_ranks;
  }

  void refuse_twin(std::size_t rank, const std::string& sender) const {
    if (roster_[rank].signature.empty() || roster_[rank].signature == sender) return;
    throw Stop(FabricFault::rank_repeated,
               "two processes say that they are " + name_ranks({rank}) + " of this launch");
  }

  /// During a long wait: shows who is awaited, here and to the other ranks, and notices a rank that
  /// has given up.
  void keep_alive() {
    self_.stop_if_cancelled();
    if (Clock::now() - last_pulse_ < as_duration(std::min(1.0, self_.for_step() / 4))) return;
    last_pulse_ = Clock::now();
    if (std::ranges::contains(list_names(self_, meeting_).value_or(Strings()), "verdict")) {
      // decide() will return that rank's verdict in place of this one.
      throw Stop(FabricFault::rank_lost, "another rank gave up");
    }
    const Ranks late = awaited_.empty() ? Ranks{0} : Ranks(awaited_.begin(), awaited_.end());
    const std::string awaited = "waiting for " + name_members(roster_, late);
    self_.show(awaited);
    const auto path = [this](std::size_t pulse) {
      return meeting_ + "/pulse-" + std::to_string(pulse);
    };
    write_message(self_, path(++pulses_), encode(Pulse{self_.launch.node, awaited}));
    ::unlink(path(pulses_ - 1).c_str());
  }

  /// A rank removes its mail when it has read the verdict. False if one has not done so in time.
  bool await_departures() {
    const auto stays = [this](const std::string& name) {
      const std::size_t rank = writer_of(name);
      return rank < roster_.size() && !silent_.contains(rank);
    };
    // A launcher that interrupts its ranks kills them soon after.
    auto cancelled_at = Clock::now();
    Wait wait(self_, inbox_, self_.for_step());
    try {
      do {
        const Strings names = list_names(self_, inbox_).value_or(Strings());
        if (!std::ranges::any_of(names, stays)) return true;
        if (!self_.cancelled()) cancelled_at = Clock::now();
      } while (Clock::now() - cancelled_at < as_duration(0.5) && wait.again());
    } catch (const Stop&) {
      return false;  // the verdict holds, whatever becomes of the folder
    }
    return false;
  }

  /// Renames it first, so that a rank of the next launch cannot take the remains for an open one.
  void remove_meeting() const {
    const std::string remains = meeting_ + ".tmp";
    remove_tree(std::rename(meeting_.c_str(), remains.c_str()) == 0 ? remains : meeting_);
  }

  [[nodiscard]] bool confirming() const { return agreed_.has_value(); }

  const Rank& self_;
  std::string meeting_;
  std::string inbox_;
  Roster roster_;
  Seating seating_;
  Tester tester_;
  std::optional<Endpoint> agreed_;
  std::size_t round_ = 0;
  std::set<std::size_t> awaited_;
  std::set<std::size_t> silent_;
  std::size_t pulses_ = 0;
  Clock::time_point last_pulse_ = Clock::now();
};

}  // namespace

FabricFacts lead(const Rank& self) { return Leader(self).run(); }

}  // namespace ibdetect::fabric
