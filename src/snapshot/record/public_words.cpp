#include "snapshot/record/public_words.h"

#include <unordered_set>

#include "support/text.h"

namespace ibdetect {
namespace {

// A word that a probe asks about needs no entry here: redact() learns those from the probes. A word
// that a probe looks for in an answer does, or such snapshots are refused. Add no word that is
// likely to be a person's or a project's name.
constexpr std::string_view plain_words =
    // Plain English, as the tools' messages use it.
    "about above access active adding address after against all allocate allow allowed already an "
    "and another any are argument as at attempt attempted auto available bad be because been "
    "before built busy but by can cannot change check code command communicate compatible config "
    "configuration configured connection corrupt could couldn create created declaration declared "
    "default defined denied determine did directory disabled disk do does down dumped during each "
    "either empty enable enabled end error errors exceeded exhausted exist exists exit expected "
    "fail failed failure false fatal fault field file files first for format found from function "
    "get handle has have here if ignored ignoring implemented implicit in included incompatible "
    "information input installed internal invalid is isn it its killed large latest left levels "
    "limit line link list load loaded loading made make many maximum may memory message mismatch "
    "missing model more multiple must name near needed new no none not note nothing null number "
    "object of off ok old on only open operation option options or order other out output past "
    "permission permitted please quota read reading recognized reference refused register "
    "requested required resource return returned running same searching segmentation short signal "
    "size skipping small space specific start starts status succeeded such support supported "
    "supports sure syntax temporarily terminated than that the there this timed timeout to too "
    "true truncated try type unable unavailable undeclared undefined unknown unlimited "
    "unreachable unrecognized unspecified unsupported up upgrade usage use used useful using "
    "valid value version was wasn were when while with without write wrong yes "
    // Folders, files and distributions.
    "4294967295 almalinux alpine amzn anaconda3 apps arch bin build cache centos cfg compilers "
    "conda conf containerenv data debian dev dist doc dockerenv easy editable egg envs etc fedora "
    "finder forge gnu gpfs home homes import info install lib lib32 lib64 libexec like linux "
    "local lustre mamba mapping micromamba miniconda3 miniforge3 mnt modules nfs nix opensuse opt "
    "os packages pkgs proc pth pyenv pyvenv redhat release rh rhel rocky root run sbin scratch "
    "self share shared shims site sles software spack src srv store suse sys system tmp users usr "
    "var venv versions whl "
    // What ib-detect itself records.
    "append architectures args backend capeff ccbin cflags cmake compiler component conduit cpath "
    "cplus cudaarchs cudacxx cudaflags cudahostcxx cudatoolkit cwd detect devinfo dir dirs "
    "disable env executable exported ff gasnet host hostname hsa ibdetect id include includedir "
    "invocation job kubernetes legion libdir libraries library libs logname map memlock min mode "
    "networks override partition path pc pkg pkgconfig prefix preload prepend program programs "
    "proved pythonhome pythonnousersite pythonpath pythonuserbase pytorch saved service slurm "
    "socket source special subnet sudo sysroot term timeout traffic uid variable vipu visible "
    "zn4gloo zn4gloo9transport7ibverbs12createdevice "
    // The kernel.
    "amdgpu amdkfd attrs be2net bus class core count destination device devices domain driver "
    "drivers en fib gateway gfx gids i40e ibdev ice iface ifname interface ipv4 ipv6 irtt kernel "
    "kfd live lo location mem metric mm mng module ndevs net netns node nodes numa nv parameters "
    "parent pci peer peermem peers physfn pkeys ports properties qed qede refcnt route simd smdl "
    "sw sysfs topology triestat types vfio virtio virtual vmw vpd "
    // rdma-core and ibv_devinfo.
    "0kbps 12x 1kbps 1x 2b 2x 4x 8x abi ack ah alloc api armed atom atomic attach av board bytes "
    "ca cap caps channel clock close cm cma cnt cntr comp completion cq cqe csum curr dealloc "
    "delay dereg destroy drop edr ee efadv enforce ethernet ethy event events ex extensions fcs "
    "fdr fields flow fmr free fw gb gbps gen general gid glob grp guards guid hash hca hcas hdr "
    "hfi1verbs hw ibv image indirection infiniband init ioctl ip ipathverbs iwarp layer len lid "
    "lmc managed mask matching mcast mgt min mlx5dv mod moderation modify mr msg mt mtu mw nak "
    "ndr notify num odp offload ops pacing packet padding part pd per period phy phys pkey poll "
    "polling post props provider qdr qkey qp query rate raw rc rd rdd rdma rdmacm recovery recv "
    "reg registrations reply req res resize rlimit rndv rnr roce rq rss rwq rx scatter sdr sec "
    "send severely sge shutdown sl sleep speed srq state steering str stripping sz table tables "
    "tag tags tbl timestamp tm total transport tso uc ud udp us user userspace vectors vendor ver "
    "verbs viol vl warning warnings wc width window wq wr xrc "
    // Compilers and linkers.
    "aarch64 amd64 arm64 armv7l bfd bit bits cc1 ccache collect collect2 configure copyright crt1 "
    "crtbegin crtbegins crtend crtends crti crtn define dryrun dumpbase dumpdir dynamic eabi eh "
    "elf elif else endif enum frame generic glibc glibcxx gnuc gnueabi gnueabihf gold group hpp "
    "i386 i686 icc icx ifdef ifndef imultiarch installeddir isystem lang languages lc ld linker "
    "lld lm loongarch64 lp64 lto lto1 m32 m64 main major march minor mold mpicc mpicxx mtune "
    "multiarch multilib musl names nvc o0 o2 o3 pass patch patchlevel pie pipe plugin pop posix "
    "powerpc powerpc64 powerpc64le ppc ppc64 ppc64le predef push quiet relocation riscv32 riscv64 "
    "rpath s390x sbsa sccache scrt1 search section selected sh so specs static std stdc stub "
    "stubs style symbol symbols target targets text thin thread threads through top triple undef "
    "union win32 wl wrapper xcompiler xlinker "
    // The C library's headers.
    "asm assert base bitsperlong buf byteswap cdefs clockid counter cpu double endian endianness "
    "errno features header identity int intn inttypes itimerspec jmp libc ll64 locale long mutex "
    "param pthread pthreadtypes rwlock sched select set setjmp sigset stack stdarg stdbool stddef "
    "stdint stdio stdlib string strings struct time time64 timer timesize timespec timeval types "
    "typesizes uintn unistd wchar wide wordsize "
    // Gloo, PyTorch and the accelerators' toolkits.
    "4attre ada amd amdhip64 ampere blackwell buffer c10 comm crt cublas cudart cudnn cufft "
    "cufile curand cusolver cusolverdn cusparse engine fabric gc gcl geforce gloo gpu gpus graph "
    "graphcore hip hipblas hipblaseversionminor hipblaslt hipblasversionmajor hipblasversionminor "
    "hipblasversionpatch hipcc hipcub hipfft hiprand hipsolver hipsparse hopper hpc instinct "
    "ipuof jetson kepler lazy math maxwell mig miopen native nccl nvcc nvgpu nvidia nvl nvml nvrm "
    "nvrtc nvtx orin pascal pcie popart popc poplin popnn popops poprand poptorch poputil ptx "
    "quadro rccl real rocblas rocr rocrand rocthrust rtx runtime sdk smi sramecc tcp tegra tesla "
    "titan tls toolkit torch turing unbound unix uv volta xnack "
    "zn4gloo9transport7ibverbs12createdeviceerkns1 "
    // The GPU trials, and CMake as it loads ROCm's packages.
    "amdgcn bc bitcode builtins call clangrt flag ocml package platform removed ";

constexpr std::string_view numbered_words =
    "arm bnxt bond br cc clang compute cp cu cuda cxgb4 cxx deb devtoolset docker efa el em eno "
    "erdma eth flags gcc gfortran hfi hfi1 hns i ib ibverbs index ionic ipu irdma libnl llvm mana "
    "mlx mlx4 mlx5 mthca ocrdma poplar port private pvrdma py python qedr qib rdmav re rocm rxe "
    "siw sm toolset ubuntu usnic uverbs v veth virbr vlan x86 ";

std::unordered_set<std::string> set_of(std::string_view list) {
  const Strings words = split(list, " ");
  return {words.begin(), words.end()};
}

std::size_t digits_at(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

/// True for a name that udev makes from a PCI address, such as enp5s0f1np1 or rocep12s0.
bool is_slot_name(std::string_view word) {
  for (const std::string_view kind : {"en", "ib", "iw", "rdma", "roce"}) {
    if (!word.starts_with(kind)) continue;
    std::string_view rest = word.substr(kind.size());
    if (rest.empty() || !std::string_view("ops").contains(rest.substr(0, 1))) return false;
    while (!rest.empty() && std::string_view("dfopsv").contains(rest.substr(0, 1))) {
      const std::size_t digits = digits_at(rest.substr(1));
      if (digits == 0 || digits > 5) return false;
      rest.remove_prefix(1 + digits);
      if (rest.starts_with("np")) rest.remove_prefix(1);
    }
    return rest.empty();
  }
  return false;
}

bool is_listed(const std::string& word) {
  static const std::unordered_set<std::string> plain = set_of(plain_words);
  if (plain.contains(word) || takes_a_number(word)) return true;
  const std::size_t stem = word.find_last_not_of("0123456789") + 1;
  return word.size() - stem <= 3 && takes_a_number(word.substr(0, stem));
}

}  // namespace

bool is_public_word(std::string_view word) {
  const std::string folded = lower(word);
  if ((word.size() == 1 && is_letter(word[0])) || is_listed(folded) || is_slot_name(folded))
    return true;
  if (folded.starts_with("gfx")) {
    return word.size() <= 7 && folded.find_first_not_of("0123456789abcdef", 3) == std::string::npos;
  }
  return (folded.starts_with("lib") && is_listed(folded.substr(3))) ||
         (word.starts_with('l') && is_listed(folded.substr(1)));
}

bool takes_a_number(std::string_view word) {
  static const std::unordered_set<std::string> numbered = set_of(numbered_words);
  return numbered.contains(lower(word));
}

bool is_model_word(std::string_view word) {
  return word.size() <= 6 && upper(word) == word && std::ranges::any_of(word, is_digit);
}

bool is_board_id(std::string_view word) {
  return word.size() == 13 && upper(word) == word && digits_at(word.substr(3)) == 10;
}

}  // namespace ibdetect
