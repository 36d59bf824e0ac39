# Needs ib-detect and pkg-config on PATH. Settings pass through: make IBDETECT_MODE=on
export CC CPPFLAGS CFLAGS LDFLAGS
VERBS = $(shell PKG_CONFIG_PATH=config pkg-config --cflags --libs ibdetect-verbs)

app: app.c config/ibdetect_config.h config/ibdetect-verbs.pc
	$(CC) $(CPPFLAGS) $(CFLAGS) $< $(VERBS) $(LDFLAGS) -o $@

# It runs every time, and changes a file only when the answer changes.
config/ibdetect_config.h config/ibdetect-verbs.pc &: FORCE
	ib-detect configure -o config HAVE_DMABUF=ibv_reg_dmabuf_mr

clean:
	rm -rf app config

.PHONY: clean FORCE
