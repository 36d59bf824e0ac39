# `scripts/release conda` builds and tests this recipe with rattler-build.
package:
  name: ib-detect
  version: ${{ env.get("IBDETECT_VERSION") }}

source:
  path: ../..

build:
  script:
    # With no run path, ib-detect-traffic loads the libibverbs that ib-detect chose, wherever it is.
    - unset LD_RUN_PATH
    - $CXX -dumpspecs > no-run-path.specs
    - export LDFLAGS="-specs=$PWD/no-run-path.specs -Wl,-z,relro,-z,now"
    - cmake -B build -G Ninja $CMAKE_ARGS -DBUILD_TESTING=OFF -DCMAKE_SKIP_RPATH=ON
    - cmake --build build --parallel $CPU_COUNT
    - cmake --install build --strip
  dynamic_linking:
    binary_relocation: false
    missing_dso_allowlist: ["libibverbs.so*"]

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=4.4
    - ninja
  host:
    - cli11
    - nlohmann_json
    # Linked to an old libibverbs, ib-detect-traffic loads every later one.
    - rdma-core 28.9.*
    - libnl
  # The C++ runtime is linked statically, and installing the detector must not change what it detects.
  ignore_run_exports:
    by_name: [libgcc, libstdcxx, rdma-core, libnl]

tests:
  - script:
      - packaging/consumer/try
    files:
      source:
        - packaging/consumer/
    requirements:
      run:
        - ${{ compiler("c") }}
        - cmake >=4.4
        - ninja
        - pkg-config
        - rdma-core

about:
  summary: Decides whether a build can use InfiniBand, and says why
