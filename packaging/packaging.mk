PREFIX ?= /usr/local
DEB := build/porthole_$(VERSION)_$(shell dpkg --print-architecture 2>/dev/null).deb

.PHONY: install uninstall deb image test-release

%/porthole.1: %/porthole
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

# What is too slow for CI.
test-release:
	@$(MAKE) deps DEPS='build video run test'
	@$(MAKE) build/tests/painter
	$(NODE_TEST) tests/release/release.test.mjs
