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
	@$(MAKE) all build/bench/probe build/bench/admin-lte build/bench/peers build/bench/released build/tests/relay build/tests/painter $(WHEEL)
	@$(MAKE) dist ARCHES=$(HOST_ARCH)
	node bench/run.mjs

# AdminLTE's sample dashboards, with the libraries that they draw with: FOLDER=PACKAGE=PART.
DASHBOARD_PARTS := .=admin-lte@3.2.0=. plugins/jquery=jquery@3.6.0=dist plugins/chart.js=chart.js@2.9.4=dist \
	plugins/bootstrap=bootstrap@4.6.1=dist plugins/fontawesome-free=@fortawesome/fontawesome-free@5.15.4=.
build/bench/admin-lte:
	@rm -rf $@.part && mkdir -p $@.part
	cd $@.part && for part in $(DASHBOARD_PARTS); do \
		IFS== && set -- $$part && tar -xzf "$$(npm pack --silent $$2)" && \
		mkdir -p $$1 && cp -r package/$$3/. $$1 && rm -r package *.tgz || exit 1; \
	done
	@mv $@.part $@

# Playwright MCP brings a Playwright of its own, so it stays apart from the tests' packages.
build/bench/peers:
	npm install --silent --prefix $@.part --no-package-lock --ignore-scripts @playwright/mcp@0.0.86 gpt-tokenizer@4.1.2
	@mv $@.part $@

# The last release, built in the same way as this one.
build/bench/released:
	mkdir -p build/$(RELEASED) $(@D) && git archive $(RELEASED) | tar -x -C build/$(RELEASED)
	$(MAKE) -C build/$(RELEASED) all
	cp build/$(RELEASED)/build/porthole $@
