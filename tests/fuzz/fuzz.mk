FUZZERS := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_CC := clang -O1 -g -Wno-conversion -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_SECONDS ?= 600

.PHONY: fuzz test-fuzz

$(eval $(call variant,fuzz,build/fuzz/porthole,$$(FUZZ_CC) -fsanitize=fuzzer-no-link))

# Less than the whole gateway, which would take CI a minute more to compile.
FUZZED := $(wildcard gateway/rfb/*.c gateway/util/*.c) $(addprefix gateway/,api/routes/actions.c api/core/fields.c api/core/values.c \
	encode/cut_text.c encode/deflate.c net/origins.c screen/region.c access/links.c agent/script.c \
	access/secret.c access/signed_key.c display/key_names.c)

$(FUZZERS:%=build/fuzz/%): build/fuzz/%: build/fuzz/tests/fuzz/%.o $(FUZZED:%.c=build/fuzz/%.o)
	@echo LINK $@
	@$(FUZZ_CC) -fsanitize=fuzzer $^ -o $@ $(LINK_FLAGS)

# $(call run_fuzzer,CORPUS,FLAGS). What breaks one is kept as build/fuzz/NAME-crash-*.
run_fuzzer = mkdir -p $(1) && $< -artifact_prefix=$<- -max_len=4096 $(2) $(1) tests/fuzz/seeds/$* >$<.log 2>&1 \
	&& echo "$*: $$(tail -n 1 $<.log)" || { tail -n 40 $<.log; exit 1; }

fuzz-%: build/fuzz/%
	@$(call run_fuzzer,$<.corpus,-max_total_time=$(FUZZ_SECONDS))

test-fuzz-%: build/fuzz/%
	@rm -rf $<.short && $(call run_fuzzer,$<.short,-seed=1 -runs=50000)

test-fuzz: $(FUZZERS:%=test-fuzz-%)

fuzz:
	@$(MAKE) deps DEPS='build test'
	@$(MAKE) $(FUZZERS:%=fuzz-%)
	FUZZ_SECONDS=$(FUZZ_SECONDS) node --test-reporter=spec tests/web/text-decoder.test.mjs
