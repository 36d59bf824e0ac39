# Compiles one of the programs. bootstrap.cmake reads this file only when there is work to do.
# It uses execute_process, because try_compile would take the parent's flags and cross compiler.
include_guard(GLOBAL)

# Spreads the sources evenly over `count` unity files, and adds the files' names to `units`.
function(_ibdetect_spread sources count name work_dir)
  set(total 0)
  foreach(source IN LISTS sources)
    file(SIZE "${source_dir}/src/${source}" size)
    math(EXPR middle.${source} "${total} + ${size} / 2")
    math(EXPR total "${total} + ${size}")
  endforeach()
  foreach(source IN LISTS sources)
    math(EXPR unit "${middle.${source}} * ${count} / ${total}")
    file(APPEND "${work_dir}/${name}${unit}.cpp" "#include \"${source}\"\n")
    list(APPEND units ${name}${unit})
  endforeach()
  list(REMOVE_DUPLICATES units)
  set(units ${units} PARENT_SCOPE)
endfunction()

# Writes the sources into one unity file for each core, and sets `units` to the files' names.
# The code that looks at the machine gets half of the cores, and the code that judges gets the rest.
# Each kind has its own templates, and a template is compiled again in every unit that uses it.
function(_ibdetect_write_units sources work_dir)
  # nproc obeys OpenMP's limits, which people set for their jobs and not for a compiler.
  execute_process(COMMAND env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc
    OUTPUT_VARIABLE cores OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  # Each unit reads the standard headers again, so more than eight gain nothing.
  if(NOT cores MATCHES "^[1-8]$")
    set(cores 8)
  endif()
  set(units "")
  set(looks "^(host|probe)/")
  set(looking ${sources})
  list(FILTER looking INCLUDE REGEX "${looks}")
  if(cores GREATER 1 AND looking)
    math(EXPR half "${cores} / 2")
    math(EXPR cores "${cores} - ${half}")
    _ibdetect_spread("${looking}" ${half} looking "${work_dir}")
    list(FILTER sources EXCLUDE REGEX "${looks}")
  endif()
  _ibdetect_spread("${sources}" ${cores} unit "${work_dir}")
  set(units ${units} PARENT_SCOPE)
endfunction()

# Makes `work_dir`/program, or sets `error`.
function(_ibdetect_compile command work_dir sources flags libraries)
  _ibdetect_write_units("${sources}" "${work_dir}")
  # The commands of one execute_process() run side by side.
  set(commands "")
  foreach(unit IN LISTS units)
    list(APPEND commands COMMAND ${command} -std=c++23 -O0 -w -pipe
      "-I${source_dir}/src" "-I${source_dir}/include" ${flags} -c ${unit}.cpp -o ${unit}.o)
  endforeach()
  execute_process(${commands} WORKING_DIRECTORY "${work_dir}"
    RESULTS_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE error)
  if(status MATCHES "^[0;]+$")
    list(TRANSFORM units APPEND .o)
    # The program must start whatever libstdc++ the loader finds, but the archive is not always
    # there. Neither is gold, which links in half the time.
    set(own_runtime -static-libstdc++ -static-libgcc)
    foreach(link_flags "${own_runtime};-s;-fuse-ld=gold" "${own_runtime}" "")
      execute_process(COMMAND ${command} ${units} ${libraries} ${link_flags} -pthread -o program
        WORKING_DIRECTORY "${work_dir}" RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE error)
      if(NOT status EQUAL 0)
        continue()
      endif()
      # Each of our programs refuses this argument with status 2, and says why.
      execute_process(COMMAND "${work_dir}/program" is-it-running
        RESULT_VARIABLE status OUTPUT_VARIABLE said ERROR_VARIABLE said)
      if(status EQUAL 2 AND said MATCHES "ib-detect-")
        set(error "" PARENT_SCOPE)
        return()
      endif()
      set(error "Its programs do not run on this machine.")
    endforeach()
  endif()
  string(REPLACE ";" ", " status "${status}")
  string(SUBSTRING "(${status}) ${error}" 0 1000 error)
  string(STRIP "${error}" error)
  string(REPLACE "\n" "\n    " error "${error}")
  set(error "${error}" PARENT_SCOPE)
endfunction()

# Puts a new build at `program`, unless another build tree does so first. Otherwise sets `error`.
function(_ibdetect_make command program sources flags libraries)
  get_filename_component(dir "${program}" DIRECTORY)
  get_filename_component(name "${program}" NAME)
  string(MD5 work "${CMAKE_BINARY_DIR}")
  set(work_dir "${dir}/${work}")
  file(REMOVE_RECURSE "${work_dir}")
  execute_process(COMMAND mkdir -p "${work_dir}" RESULT_VARIABLE status ERROR_VARIABLE error)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "IBDetect: IBDETECT_CACHE_DIR must be a folder that you can write to. ${error}")
  endif()
  # A file system may have no locks. The private work folder and the rename keep that safe.
  file(LOCK "${dir}" DIRECTORY GUARD FUNCTION RESULT_VARIABLE ignored)
  if(NOT EXISTS "${program}")
    if(NOT IBDetect_FIND_QUIETLY)
      list(GET command 0 compiler)
      message(STATUS "IBDetect: compiling ${name} once, with ${compiler}")
    endif()
    _ibdetect_compile("${command}" "${work_dir}" "${sources}" "${flags}" "${libraries}")
    if(error STREQUAL "")
      file(RENAME "${work_dir}/program" "${program}")
    endif()
  endif()
  file(REMOVE_RECURSE "${work_dir}")
  set(error "${error}" PARENT_SCOPE)
endfunction()
