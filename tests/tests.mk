UNIT_TESTS := $(patsubst tests/unit/%.c,build/tests/%,$(wildcard tests/unit/*_test.c))
TEST_SUPPORT := $(patsubst %.c,build/sanitized/%.o,$(wildcard tests/support/*.c))
TEST_TOOLS := build/tests/painter build/tests/vncclient
E2E ?= $(wildcard tests/e2e/*.test.mjs)

.PHONY: test-unit test-e2e

build/sanitized/tests/%.o: CPPFLAGS += -iquote tests/support

build/sanitized/gateway.a: $(filter-out %/main.o,$(OBJECTS:%=build/sanitized/%))
	@rm -f $@
	@$(AR) qcs $@ $^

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

test-unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit 1; done

test-e2e: build/porthole build/sanitized/porthole $(TEST_TOOLS) build/tests/relay $(WHEEL) $(TARBALL)
	node --test --test-concurrency=2 --test-reporter=spec $(E2E)

test:
	@$(MAKE) deps DEPS='build video run sdk test'
	@$(MAKE) test-unit
	@$(MAKE) test-e2e
