UNIT_TESTS := $(patsubst tests/unit/%.c,build/tests/%,$(wildcard tests/unit/*_test.c))
TEST_SUPPORT := $(patsubst %.c,build/sanitized/%.o,$(wildcard tests/support/*.c))
TEST_TOOLS := build/tests/painter build/tests/vncclient build/tests/old_owner
# It keeps every core busy, which would slow down whatever ran beside it.
ALONE := tests/e2e/busy-typing.test.mjs
# With these, CI would take more than its 20 minutes on two cores.
LONG := $(ALONE) tests/e2e/view-states.test.mjs tests/e2e/files-story.test.mjs tests/e2e/page-setups.test.mjs \
	tests/e2e/mcp-timeouts.test.mjs tests/e2e/replay-long.test.mjs \
	tests/e2e/recording-troubles.test.mjs tests/e2e/recording-programs.test.mjs
E2E ?= $(filter-out $(LONG),$(wildcard tests/e2e/*.test.mjs))

THREAD_TESTS ?= video agent signed webhook files recordings-at-once
SANITIZERS := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
THREAD_SANITIZER := -O1 -fsanitize=thread

.PHONY: test-unit test-web test-e2e test-long test-threads test-compatibility soak

$(eval $(call variant,sanitized,build/sanitized/porthole,$$(CC) $$(CFLAGS) $$(SANITIZERS)))
$(eval $(call variant,threads,build/threads/porthole,$$(CC) $$(CFLAGS) $$(THREAD_SANITIZER)))

# These take ten times as long under all the sanitizers. Their tables are arrays, whose bounds stay checked.
$(addprefix build/sanitized/gateway/encode/text/,cells.o ink.o range_coder.o): \
	CPPFLAGS += -O2 -fno-sanitize=all -fsanitize=bounds

build/sanitized/tests/%.o: CPPFLAGS += -iquote tests/support

build/tests/%_test: build/sanitized/tests/unit/%_test.o $(TEST_SUPPORT) build/sanitized/gateway.a
	@mkdir -p $(@D)
	@echo LINK $@
	@$(CC) $(CFLAGS) $(SANITIZERS) $^ -o $@ $(LINK_FLAGS) -lcmocka -lz

$(TEST_TOOLS): build/tests/%: tests/tools/%.c tests/tools/commands.c tests/support/scene.c
	@mkdir -p $(@D)
	@echo LINK $@
	@$(CC) $(COMPILE_FLAGS) -iquote tests/support $(CFLAGS) $^ -o $@ -lX11 -lXext -lXcursor -lvncclient

build/tests/relay: tests/tools/relay.c
	@mkdir -p $(@D)
	@echo LINK $@
	@$(CC) $(COMPILE_FLAGS) $(CFLAGS) $< -o $@

build/tests/%.so: tests/tools/%.c
	@mkdir -p $(@D)
	@echo LINK $@
	@$(CC) $(COMPILE_FLAGS) $(CFLAGS) -shared -fPIC $< -o $@

test-unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit 1; done

NODE_TEST := node --test --test-concurrency=3 --test-reporter=spec
E2E_NEEDS := build/porthole $(TEST_TOOLS) build/tests/relay build/tests/step_clock.so build/tests/hung_disk.so

test-web: $(NPM_STAMP)
	$(NODE_TEST) $(wildcard tests/web/*.test.mjs)

test-e2e: $(E2E_NEEDS) build/sanitized/porthole $(WHEEL) $(TARBALL) $(DEB)
	$(if $(filter-out $(ALONE),$(E2E)),$(NODE_TEST) $(filter-out $(ALONE),$(E2E)))
	$(if $(filter $(ALONE),$(E2E)),$(NODE_TEST) $(ALONE))

test-long:
	@$(MAKE) deps DEPS='build video run sdk deb test'
	@PEOPLE=5 $(MAKE) test-e2e E2E='$(LONG) tests/e2e/clumsy.test.mjs'

# These use every kind of worker. gcc 12's ThreadSanitizer needs addresses that are not randomised.
test-threads: $(E2E_NEEDS) build/threads/porthole
	GATEWAY=build/threads/porthole TSAN_OPTIONS=halt_on_error=1 setarch --addr-no-randomize \
		$(NODE_TEST) $(THREAD_TESTS:%=tests/e2e/%.test.mjs)

# The last release's own end-to-end tests, with its two clients, against this gateway and its commands.
RELEASED := 0027b3d
# One of these allows no new field, and another reads the screen's size during a private turn.
# A third needs man, and does not use this gateway.
# That release's harness also signals a gateway as it exits, which hangs the check for leaks.
# It expects no answer to CONNECT, which now gets 501.
OUTDATED_TESTS := openapi.yaml has exactly|the driver fits the desktop|make install gives
test-compatibility: build/sanitized/porthole
	@$(MAKE) deps DEPS='build video run sdk deb test'
	mkdir -p build/$(RELEASED) && git archive $(RELEASED) | tar -x -C build/$(RELEASED)
	sed -i -E "s/test\(('($(OUTDATED_TESTS))[^']*'),/test(\1, { skip: true },/" build/$(RELEASED)/tests/e2e/*.mjs
	sed -i "/rawRequest('CONNECT /d" build/$(RELEASED)/tests/e2e/connections.test.mjs
	ASAN_OPTIONS=detect_leaks=0 GATEWAY=$(abspath $<) $(MAKE) -C build/$(RELEASED) test-e2e

test:
	@$(MAKE) deps DEPS='build video run sdk deb test'
	@$(MAKE) test-unit
	@$(MAKE) test-web
	@$(MAKE) test-sdk
	@$(MAKE) test-e2e
	@$(MAKE) test-threads
	@$(MAKE) test-fuzz
	@$(MAKE) test-sim

soak:
	@$(MAKE) deps DEPS='build video run test'
	@$(MAKE) $(E2E_NEEDS)
	node --test-reporter=spec tests/release/soak.test.mjs
	node --test-reporter=spec tests/release/endurance.test.mjs

# Every VNC client that Debian packages, beside x11vnc. CLIENTS=PATTERN chooses among them.
.PHONY: test-vnc-clients
test-vnc-clients:
	@$(MAKE) deps DEPS='build video run test vnc'
	@$(MAKE) $(E2E_NEEDS) build/sanitized/porthole
	node --test-reporter=spec tests/release/vnc-clients.test.mjs

include tests/release/fleet.mk
include tests/release/libwebsockets.mk
include tests/release/mcp-conformance.mk
