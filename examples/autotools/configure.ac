# Needs ib-detect on PATH: autoreconf -i && ./configure IBDETECT_MODE=on && make
AC_INIT([app], [1.0])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC

export CC CPPFLAGS CFLAGS LDFLAGS
ib-detect configure -o config HAVE_DMABUF=ibv_reg_dmabuf_mr || AC_MSG_ERROR([ib-detect failed])
export PKG_CONFIG_PATH="config${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
PKG_CHECK_MODULES([VERBS], [ibdetect-verbs])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
