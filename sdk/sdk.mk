# Debian's own, which has the packages of scripts/packages.txt.
PYTHON ?= /usr/bin/python3
# Where its setuptools is too old, scripts/substitute.sh brings another.
WHEEL_PYTHON := $(firstword $(wildcard build/tools/setuptools/bin/python3) $(PYTHON))

WHEEL := build/sdk/porthole_client-$(VERSION)-py3-none-any.whl
TARBALL := build/sdk/porthole-client-$(VERSION).tgz

.PHONY: sdk test-sdk

sdk:
	@$(MAKE) deps DEPS='build sdk'
	@$(MAKE) $(WHEEL) $(TARBALL)

# The clients' unit tests, which need no gateway. The JavaScript ones import what the tarball holds.
test-sdk: $(TARBALL)
	PYTHONPATH=sdk/python $(PYTHON) -B -W error -m unittest discover --start-directory tests/sdk/python
	node --test --test-reporter=spec $(wildcard tests/sdk/js/*.test.mjs)

# Each is built in a copy, since the tools leave files beside the source.
$(WHEEL): sdk/python/pyproject.toml $(wildcard sdk/python/porthole/*.py sdk/python/porthole/*/*.py)
	@echo PACK $@
	@rm -rf $(@D)/python && mkdir -p $(@D) && cp -r sdk/python $(@D)/python && cp LICENSE $(@D)/python
	@$(WHEEL_PYTHON) -m build --wheel --no-isolation --outdir $(@D) $(@D)/python >$@.log 2>&1 || { cat $@.log; exit 1; }

$(TARBALL): $(wildcard sdk/js/*.json sdk/js/src/*) $(NPM_STAMP)
	@echo PACK $@
	@rm -rf $(@D)/js && npx tsc --project sdk/js --outDir $(@D)/js/dist
	@cp sdk/js/package.json LICENSE $(@D)/js
	@cd $(@D) && npm pack --silent ./js >/dev/null
