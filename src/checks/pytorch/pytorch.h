#pragma once

#include "model/check.h"

// The check `pytorch`: the job's PyTorch has Gloo's ibverbs transport.
namespace ibdetect {

namespace code {
inline constexpr Code pytorch_missing{.name = "pytorch-missing", .absence = Absence::always};
inline constexpr Code pytorch_no_ibverbs{.name = "pytorch-no-ibverbs"};
inline constexpr Code pytorch_unknown{.name = "pytorch-unknown"};
}  // namespace code

struct PytorchFacts {
  std::string python;
  std::string hidden_by;  ///< the word of the command that keeps us from seeing its Python
  std::string package;    ///< the folder that `import torch` would take
  std::string library;
  bool was_read = false;
  bool has_ibverbs = false;
  bool complete = true;
};

Judgement judge_pytorch(const Facts& facts, const Machine& machine, const Settings& settings);

}  // namespace ibdetect
