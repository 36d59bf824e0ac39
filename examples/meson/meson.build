# Needs ib-detect and pkg-config on PATH. Settings come from the environment:
#   IBDETECT_MODE=on meson setup build
project('app', 'c', meson_version: '>=1.0')

config = meson.current_build_dir() / 'config'
compiler = meson.get_compiler('c').cmd_array() + get_option('c_args') + get_option('c_link_args')
answer = run_command('ib-detect', 'configure', '-o', config, '--compiler', ' '.join(compiler),
  'HAVE_DMABUF=ibv_reg_dmabuf_mr', check: false)
assert(answer.returncode() == 0, answer.stderr())
message(answer.stderr().strip())

# dependency() would keep its first answer, so pkg-config is run here. xargs removes its quoting.
flags = {}
foreach kind : ['cflags', 'libs']
  lines = run_command('sh', '-c', 'pkg-config --$0 ibdetect-verbs | xargs -r printf "%s\\n"', kind,
    env: {'PKG_CONFIG_PATH': config}, check: true).stdout().strip()
  flags += {kind: lines == '' ? [] : lines.split('\n')}
endforeach
verbs = declare_dependency(compile_args: flags['cflags'], link_args: flags['libs'])

executable('app', 'app.c', dependencies: verbs)
