PREFIX ?= /usr/local
DEB := build/porthole_$(VERSION)_$(shell dpkg --print-architecture 2>/dev/null).deb
SYSROOT := $(CURDIR)/build/arm64-sysroot

.PHONY: install uninstall deb image arm64 test-release

build/porthole.1: build/porthole
	@$< --manual >$@

install: build/porthole build/porthole.1
	install -D -s build/porthole "$(DESTDIR)$(PREFIX)/bin/porthole"
	install -D -m 644 build/porthole.1 "$(DESTDIR)$(PREFIX)/share/man/man1/porthole.1"

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/porthole" "$(DESTDIR)$(PREFIX)/share/man/man1/porthole.1"

$(DEB): build/porthole build/porthole.1 $(wildcard packaging/*)
	@echo PACK $@
	@rm -rf build/deb
	@umask 022 && $(MAKE) -s install DESTDIR=build/deb/root PREFIX=/usr
	@packaging/make-deb.sh build/deb $(VERSION) $@

deb:
	@$(MAKE) deps DEPS='build video deb'
	@$(MAKE) $(DEB)

# Builds both targets of the Dockerfile with buildah, and streams from each. It needs root.
image:
	@$(MAKE) deps DEPS='build video run test image'
	@$(MAKE) build/tests/painter
	packaging/build-images.sh
	$(NODE_TEST) tests/release/image.test.mjs

# Debian's arm64 libraries, unpacked and not installed.
$(SYSROOT):
	mmdebstrap --quiet --variant=extract --architectures=arm64 \
		--include=$(shell awk '($$1 == "build" || $$1 == "video") && $$2 ~ /-dev$$/ { printf "%s,", $$2 }' scripts/packages.txt) \
		bookworm $@.part
	find $@.part -type l -lname '/*' -exec sh -c 'ln -sfn "$@$$(readlink "$$0")" "$$0"' {} \;
	mv $@.part $@

$(eval $(call variant,arm64,build/arm64/porthole,aarch64-linux-gnu-gcc --sysroot=$$(SYSROOT) $$(CFLAGS) $$(HARDENING) -Werror))

arm64:
	@$(MAKE) deps DEPS='build video arm64'
	@$(MAKE) $(SYSROOT)
	@PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
		PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/aarch64-linux-gnu/pkgconfig:$(SYSROOT)/usr/share/pkgconfig \
		$(MAKE) H264=1 build/arm64/porthole

# What is too slow for CI, or needs kustomize.
test-release:
	@$(MAKE) deps DEPS='build video run test'
	@$(MAKE) arm64 build/tests/painter
	$(NODE_TEST) tests/release/release.test.mjs
