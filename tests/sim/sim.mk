SIM_OBJECTS := $(patsubst %.c,build/sanitized/%.o,$(wildcard tests/sim/*.c)) $(TEST_SUPPORT)
# tests/sim/kernel.c stands in for these. workers.c and movie.c come before the archive, and so win.
SIM_WRAPPED := clock_gettime timerfd_create timerfd_settime RAND_bytes fsync fdatasync pwrite file_replace \
	loop_dispatch log_message log_event h264_is_built_in
SIM_LINK = $(CC) $(CFLAGS) $(SANITIZERS) $^ -o $@ $(SIM_WRAPPED:%=-Wl,--wrap=%) $(LINK_FLAGS) -lz
SIM_TEST_SEEDS := 120
HOURS ?= 1000
FIRST_SEED ?= 1

.PHONY: test-sim simulate simulate-faults

build/tests/simulate: $(SIM_OBJECTS) build/sanitized/gateway.a
	@mkdir -p $(@D)
	@echo LINK $@
	@$(SIM_LINK)

test-sim: build/tests/simulate
	$< 1 $(SIM_TEST_SEEDS)

simulate:
	@$(MAKE) deps DEPS='build test'
	@$(MAKE) build/tests/simulate
	build/tests/simulate $(or $(SEED),$(FIRST_SEED) $(HOURS))

# A fault is a sed script whose first line names the file that it breaks.
SIM_FAULTS := $(patsubst tests/sim/faults/%.sed,build/faults/%,$(wildcard tests/sim/faults/*.sed))

build/faults/%.c: tests/sim/faults/%.sed $(SOURCES)
	@mkdir -p $(@D)
	@source=$$(sed -n '1s/^# \(.*\.c\):.*/\1/p' $<) && sed -f $< $$source >$@ && \
		if cmp -s $$source $@; then echo "$< no longer changes $$source" >&2; exit 1; fi

$(SIM_FAULTS): build/faults/%: build/sanitized/build/faults/%.o $(SIM_OBJECTS) build/sanitized/gateway.a
	@$(SIM_LINK)

build/sanitized/build/faults/%.o: WARNINGS := -w

simulate-faults: $(SIM_FAULTS)
	@status=0; for fault in $^; do \
		$$fault 1 $(SIM_TEST_SEEDS) >$$fault.log 2>&1; \
		if grep -q '^seed .* has failed' $$fault.log; then \
			echo "caught $${fault##*/}: $$(grep -m1 -o '^seed [0-9]*' $$fault.log):" \
				"$$(grep -m1 -oP '(BROKEN|SUMMARY): \K.*' $$fault.log)"; \
		else echo "MISSED $${fault##*/}"; status=1; fi; \
	done; exit $$status
