#[[ One entry point for each parser, driven by seeded mutations in the test suite.

For coverage-guided runs under ASan and UBSan, with NAME one of devinfo, files and snapshot:

  CXX=clang++ cmake -S . -B build-fuzz -DIBDETECT_LIBFUZZER=ON -DCMAKE_CXX_FLAGS_RELEASE="-O1 -g1"
  cmake --build build-fuzz --target fuzz-NAME
  mkdir corpus
  build-fuzz/bin/fuzz-NAME -max_total_time=60 -dict=tests/fuzz/words.dict corpus tests/fuzz/seeds/NAME

An input that found a fault belongs in seeds/NAME, where the test suite runs it unchanged.
]]
option(IBDETECT_LIBFUZZER "Instrument the build and add libFuzzer programs (needs clang)" OFF)

add_library(ibdetect_fuzz STATIC entry_points.cpp machine_text.cpp properties.cpp)
target_link_libraries(ibdetect_fuzz PUBLIC fake_machine)

add_executable(fuzz_test fuzz_test.cpp)
target_compile_definitions(fuzz_test PRIVATE IBDETECT_FUZZ_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(fuzz_test PRIVATE ibdetect_fuzz GTest::gtest_main)
gtest_discover_tests(fuzz_test PROPERTIES LABELS unit DISCOVERY_TIMEOUT 60)

if(IBDETECT_LIBFUZZER)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "IBDETECT_LIBFUZZER needs clang")
  endif()
  set(instrument -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  target_compile_options(ibdetect PUBLIC ${instrument} -D_GLIBCXX_ASSERTIONS)
  target_link_options(ibdetect PUBLIC ${instrument})
  foreach(name devinfo files snapshot)
    add_executable(fuzz-${name} libfuzzer_main.cpp)
    target_compile_definitions(fuzz-${name} PRIVATE IBDETECT_ENTRY_POINT=fuzz_${name})
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz-${name} PRIVATE ibdetect_fuzz)
  endforeach()
endif()
