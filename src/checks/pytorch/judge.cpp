
#include "checks/pytorch/pytorch.h"

namespace ibdetect {

Judgement judge_pytorch(const Facts& /*facts*/, const Machine& machine,
                        const Settings& /*settings*/) {
  const auto& pytorch = machine.get<PytorchFacts>();
  const std::string place = or_else(pytorch.package, pytorch.library);
  Judgement judgement;
  if (pytorch.has_ibverbs) {
    judgement.summary = "the PyTorch in " + place + " has Gloo's ibverbs transport";
  } else if (!pytorch.hidden_by.empty()) {
    judgement.conclude(Status::unknown, code::pytorch_unknown,
                       "the command '" + excerpt(pytorch.hidden_by) + "' names no Python",
                       "Put `ib-detect run --` just before python or torchrun.");
  } else if (!pytorch.complete) {
    judgement.conclude_unrecorded("the search for PyTorch");
  } else if (place.empty()) {
    judgement.conclude(
        Status::fail, code::pytorch_missing,
        pytorch.python.empty() ? "there is no Python, and so no PyTorch"
                               : pytorch.python + " has no PyTorch",
        "Activate the environment that has PyTorch, or name its python in the command.");
  } else if (!pytorch.was_read) {
    judgement.conclude(Status::unknown, code::pytorch_unknown,
                       "the PyTorch in " + place + " has no lib/libtorch_cpu.so that can be read",
                       "Finish building that PyTorch, or install it again.");
  } else {
    judgement.conclude(
        Status::fail, code::pytorch_no_ibverbs,
        "the PyTorch in " + place + " was built without Gloo's ibverbs transport",
        "Build PyTorch with USE_GLOO_IBVERBS=1; `ib-detect flags pytorch` prints the switches.");
  }
  return judgement;
}

}  // namespace ibdetect
