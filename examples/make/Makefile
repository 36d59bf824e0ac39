# Needs ib-detect on PATH. Settings pass through: make IBDETECT_MODE=on
app: app.c ib-detect.env
	. ./ib-detect.env && \
	if [ "$$IBDETECT_ENABLED" = 1 ]; then \
	  set -- -I "$$IBDETECT_VERBS_INCLUDE_DIR" "$$IBDETECT_VERBS_LIBRARY" \
	         -Xlinker -rpath -Xlinker "$${IBDETECT_VERBS_LIBRARY%/*}"; \
	fi && \
	$(CC) $(CPPFLAGS) $(CFLAGS) -DIBDETECT_HAVE_IBVERBS="$$IBDETECT_ENABLED" $< "$$@" $(LDFLAGS) -o $@

# The shell reads this file, because make cannot hold a path with a space in it.
# It is asked for on every run and replaced only when the answer changes.
ib-detect.env: FORCE
	@ib-detect env --compiler "$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)" > $@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@

clean:
	rm -f app ib-detect.env ib-detect.env.new

.PHONY: clean FORCE
