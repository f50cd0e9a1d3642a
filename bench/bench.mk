PROBE_SOURCES := $(wildcard bench/*.c) tests/support/decoder.c gateway/rfb/format.c \
	gateway/screen/frame.c gateway/screen/region.c $(wildcard gateway/util/*.c)

# -O3, so that the client is not what is measured.
build/bench/probe: $(PROBE_SOURCES) $(wildcard bench/*.h tests/support/*.h)
	@mkdir -p $(@D)
	@echo LINK $@
	@$(CC) $(COMPILE_FLAGS) -iquote tests/support $(CFLAGS) -O3 $(PROBE_SOURCES) -o $@ \
		$(LINK_FLAGS) -lX11 -lXext -lz -lm

bench:
	@$(MAKE) deps DEPS='build run test bench'
	@$(MAKE) all build/bench/probe
	node bench/run.mjs
