C_FILES := $(wildcard gateway/*/*.[ch] gateway/*/*/*.[ch] tests/*/*.[ch] bench/*.[ch] packaging/*/*.c)
SHELL_FILES := .ci/run $(wildcard scripts/*.sh certs/*.sh packaging/*.sh packaging/*/*.sh docs/deploy/*/*/*.sh)
WEB_FILES := web gateway/browser/script sdk/js tests/web tests/sdk tests/e2e tests/release docs README.md $(wildcard bench/*.mjs bench/*/*.mjs) eslint.config.js .dependency-cruiser.js

.PHONY: lint-c lint-layout lint-web lint-python lint-shell format

# A file is looked at again when it, any header or the rules change.
build/lint/%.ok: %.c $(filter %.h,$(C_FILES)) .clang-tidy
	@mkdir -p $(@D)
	@echo LINT $<
	@$(CC) $(COMPILE_FLAGS) -iquote tests/support -iquote tests/tools -O2 -Werror -c $< -o /dev/null
	@clang-tidy --quiet $< -- $(COMPILE_FLAGS) -iquote tests/support -iquote tests/tools -w 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

lint-c: $(patsubst %.c,build/lint/%.ok,$(filter %.c,$(C_FILES)))
	@clang-format --dry-run --Werror $(C_FILES)

lint-layout:
	scripts/check-layout.sh

lint-web:
	npx prettier --check --log-level warn $(WEB_FILES)
	npx eslint --max-warnings 0 .
	npx depcruise web sdk/js/src
	npx tsc
	npx tsc --project gateway/browser/script
	npx tsc --project sdk/js --noEmit

lint-python:
	$(PYTHON) -m flake8 --max-line-length 100 sdk/python tests
	$(PYTHON) -m mypy --strict --cache-dir build/mypy sdk/python/porthole

lint-shell:
	shellcheck $(SHELL_FILES)

lint:
	@$(MAKE) deps
	@$(MAKE) lint-layout lint-web lint-python lint-shell lint-c

format:
	@clang-format -i $(C_FILES)
	@npx prettier --write --log-level warn $(WEB_FILES)
