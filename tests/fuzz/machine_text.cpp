#include "machine_text.h"

namespace ibdetect::fuzz {
namespace {

constexpr std::string_view well_equipped = R"(@%cwd
/home/alice
@$HOME
/home/alice
@/usr/bin/gcc
@/usr/bin/nvidia-smi
@/usr/include/gloo/config.h
@/usr/lib/libgloo.so
!<arch>
@/usr/local/cuda/bin/nvcc
@/usr/local/cuda/include/cuda.h
@/usr/local/cuda/include/cuda_runtime.h
@/usr/local/cuda/lib/libcudart.so
!<arch>
@/usr/local/cuda/lib/libcudnn.so
!<arch>
@/opt/rocm/include/hip/hip_runtime.h
@/opt/rocm/include/hip/hip_version.h
@/opt/rocm/lib/libamdhip64.so
!<arch>
@/opt/poplar/bin/popc
@/opt/poplar/include/poplar/Engine.hpp
@/opt/poplar/include/poplar/Graph.hpp
@/opt/poplar/lib/libpoplar.so
!<arch>
@>devinfo
hca_id: mlx5_0
  transport: InfiniBand (0)
  node_guid: 0c42:a103:0017:5b6e
  phys_port_cnt: 2
    port: 1
      state: PORT_ACTIVE (4)
      link_layer: InfiniBand
)";

void apply_section(FakeMachine& machine, const std::string& name, std::string_view body) {
  const Process silent{Ending::exited, 0, {}, {}};
  const std::string rest = name.substr(1);
  switch (name[0]) {
    case '>': machine.runs.try_emplace(rest, silent).first->second.out = body; return;
    case '!': machine.runs.try_emplace(rest, silent).first->second.err = body; return;
    case '$': machine.variables[rest] = body; return;
    case '%': machine.facts[rest] = body; return;
    default: break;
  }
  if (name.contains("/bin/")) machine.add_program(name, "");
  machine.files[name] = body;
}

}  // namespace

void equip(FakeMachine& machine) { change(machine, well_equipped); }

void change(FakeMachine& machine, std::string_view sections) {
  while (!sections.empty()) {
    const std::size_t end = std::min(sections.find("\n@"), sections.size());
    std::string_view body = sections.substr(0, end);
    sections.remove_prefix(std::min(end + 1, sections.size()));
    const std::string name(after(next_line(body), "@"));
    if (!name.empty()) apply_section(machine, name, body);
  }
}

}  // namespace ibdetect::fuzz
