#pragma once

#include <expected>
#include <functional>
#include <set>
#include <string>

#include "toolchain/trials.h"

namespace ibdetect {

/// Has a compiler judge many pieces of C at once, and says which of them it refuses. Each piece is
/// marked, so that the tools' own messages say where they failed.
class Snippets {
 public:
  using Positions = std::set<std::size_t>;
  /// The error is the run in which the compiler failed for a reason of its own.
  using Refused = std::expected<Positions, Process>;
  /// Makes the trial of a source text, after the headers. The key must hold `round`.
  using MakeTrial = std::function<Trial(int round, const std::string& source, bool links)>;

  Snippets(Trials& trials, MakeTrial make_trial)
      : trials_(trials), make_trial_(std::move(make_trial)) {}

  /// A hint that refused_declarations() will be the first call, with this argument.
  void start_declarations(const Strings& declarations);
  /// The declarations that do not compile. An @ in one stands for a name of its own.
  Refused refused_declarations(const Strings& declarations);
  /// Some of the statements that do not compile or, with `links`, do not link. It gives none only
  /// if they all pass together. A statement may assign to `ibdetect_used`, which makes the link
  /// need a name.
  Refused refused_statements(const Strings& statements, bool links);

 private:
  Refused refused_among(const Strings& statements, std::size_t first, std::size_t end, bool links);

  Trials& trials_;
  MakeTrial make_trial_;
  int round_ = 0;
};

}  // namespace ibdetect
