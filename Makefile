# make            build/porthole
# make run        a desktop with a terminal on it, and its links
# make install    the binary and its man page, under DESTDIR and PREFIX
# make dist       tarballs of one executable that needs only glibc 2.31, in build/dist
# make test       unit and end-to-end tests under the sanitizers, and short passes of fuzzing and simulation
# make lint       formatters, linters and type checkers
# make deps       install what those need
#
# docs/development.md lists the others.

VERSION := 0.1.0
MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

ifeq ($(origin CC),default)
CC := gcc
endif
CFLAGS ?= -O2 -g
LIBRARIES := $(shell awk '$$1 == "build" && $$3 == "pc" { print $$4 }' scripts/packages.txt)
# H.264 is built in if x264 and libyuv are there. H264=0 leaves it out.
H264 ?= $(if $(shell scripts/deps.sh check video 2>&1),0,1)
H264 := $(H264)
VIDEO_LIBRARIES := $(if $(filter 1,$(H264)),-lx264 -lyuv)
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
HARDENING := -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection \
	-fPIE -pie -Wl,-z,relro,-z,now,-z,noexecstack

# Tools that the system lacks, or would install as a service. scripts/deps.sh puts them there.
export PATH := $(CURDIR)/build/tools/bin:$(PATH)

# Expanded late, since `make deps` may install pkg-config first. Libraries' warnings are theirs.
LIBRARY_CFLAGS = $(shell pkg-config --cflags $(LIBRARIES))
COMPILE_FLAGS = -std=c11 -D_GNU_SOURCE -DPORTHOLE_VERSION='"$(VERSION)"' -DHAVE_X264=$(H264) \
	-iquote gateway -pthread \
	$(patsubst -I%,-isystem %,$(LIBRARY_CFLAGS)) $(WARNINGS) $(CPPFLAGS)
LINK_FLAGS = -pthread -Wl,--as-needed $(LDFLAGS) $(shell pkg-config --libs $(LIBRARIES)) $(VIDEO_LIBRARIES) -lm

SOURCES := $(wildcard gateway/*/*.c gateway/*/*/*.c)
OBJECTS := $(SOURCES:.c=.o) build/assets.o build/page_script.o
NPM_STAMP := node_modules/.package-lock.json

.PHONY: all run test lint bench deps clean check-libraries
.DELETE_ON_ERROR:
.SECONDARY:

all: build/porthole

# $(call variant,FOLDER,BINARY,COMPILER AND FLAGS): the gateway, built in one more way.
define variant
$(2): $$(OBJECTS:%=build/$(1)/%)
	@echo LINK $$@
	@$(3) $$^ -o $$@ $$(LINK_FLAGS)

build/$(1)/gateway.a: $$(filter-out %/main.o,$$(OBJECTS:%=build/$(1)/%))
	@rm -f $$@
	@$$(AR) qcs $$@ $$^

build/$(1)/%.o: %.c Makefile | check-libraries
	@mkdir -p $$(@D)
	@echo CC $$< '($(1))'
	@$(3) $$(COMPILE_FLAGS) -MMD -MP -c $$< -o $$@

build/$(1)/gateway/encode/h264.o build/$(1)/gateway/encode/movie.o: build/h264-choice
endef

$(eval $(call variant,release,build/porthole,$$(CC) $$(CFLAGS) $$(HARDENING)))

# It changes only with that choice, so that what depends on it is then compiled again.
build/h264-choice: check-libraries
	@mkdir -p $(@D) && { echo $(H264) | cmp -s - $@ || echo $(H264) >$@; }

build/assets.c: $(wildcard web/*.* web/*/*) $(NPM_STAMP)
	@mkdir -p $(@D)
	node web/build.mjs $@

build/page_script.c: $(wildcard gateway/browser/script/*) $(NPM_STAMP)
	@mkdir -p $(@D)
	node gateway/browser/script/build.mjs $@

$(NPM_STAMP): package-lock.json | check-libraries
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

check-libraries:
	@scripts/deps.sh check build

DEPS ?= build video run sdk deb test lint
deps:
	@scripts/deps.sh install $(DEPS)
	@$(MAKE) -s $(NPM_STAMP)

run:
	@$(MAKE) deps DEPS='build video run'
	@$(MAKE) all
	@build/porthole desktop --print-links $(FLAGS) -- xterm -fa 'DejaVu Sans Mono' -fs 12 -geometry 100x30+80+60

clean:
	rm -rf build

include packaging/packaging.mk packaging/dist/dist.mk sdk/sdk.mk
include tests/tests.mk tests/fuzz/fuzz.mk tests/sim/sim.mk bench/bench.mk scripts/lint.mk
-include $(wildcard build/*/gateway/*/*.d build/*/gateway/*/*/*.d build/*/tests/*/*.d)
