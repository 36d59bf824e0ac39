# Needs ib-detect on PATH. Settings come from the environment: IBDETECT_MODE=on meson setup build
project('app', 'c', meson_version: '>=0.56')

# `ib-detect env` prints shell, so a shell reads it and hands over one value a line.
answer = run_command('sh', '-ec',
  '''exports=$("$0" env --compiler "$1")
     eval "$exports"
     echo "$IBDETECT_ENABLED"
     printenv IBDETECT_VERBS_INCLUDE_DIR IBDETECT_VERBS_LIBRARY''',
  find_program('ib-detect', native: true).full_path(),
  ' '.join(meson.get_compiler('c').cmd_array() + get_option('c_args') + get_option('c_link_args')),
  check: false)
if answer.returncode() != 0
  error(answer.stderr())
elif answer.stderr() != ''
  warning(answer.stderr())
endif
values = answer.stdout().split('\n')

compile_args = ['-DIBDETECT_HAVE_IBVERBS=' + values[0]]
link_args = []
if values[0] == '1'
  compile_args += '-I' + values[1]
  link_args += [values[2], '-Wl,-rpath,' + import('fs').parent(values[2])]
endif
verbs = declare_dependency(compile_args: compile_args, link_args: link_args)

executable('app', 'app.c', dependencies: verbs)
