PROBE_SOURCES := $(wildcard bench/*.c) tests/support/decoder.c tests/tools/commands.c \
	gateway/rfb/format.c $(addprefix gateway/screen/,cursor.c frame.c region.c) $(wildcard gateway/util/*.c)

# -O3, so that the client is not what is measured.
build/bench/probe: $(PROBE_SOURCES) $(wildcard bench/*.h tests/support/*.h)
	@mkdir -p $(@D)
	@echo LINK $@
	@$(CC) $(COMPILE_FLAGS) -iquote tests/support -iquote tests/tools $(CFLAGS) -O3 $(PROBE_SOURCES) -o $@ \
		$(LINK_FLAGS) -lavcodec -lavutil -lX11 -lXext -lz

bench:
	@$(MAKE) deps DEPS='build video run sdk test lint bench'
	@$(MAKE) all build/bench/probe build/tests/relay build/tests/painter $(WHEEL)
	@$(MAKE) dist ARCHES=$(HOST_ARCH)
	node bench/run.mjs
