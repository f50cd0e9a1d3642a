# One executable that needs only glibc 2.31, for each of ARCHES. Its libraries are fetched and built
# once, under build/dist-ARCH. Remove that folder to take up Debian's security updates, or a new library.
ARCHES ?= x86_64 aarch64
HOST_ARCH := $(shell uname -m)
DIST_MANUAL := build/dist-$(HOST_ARCH)/porthole.1
dist_tarball = build/dist/porthole-$(VERSION)-linux-$(1).tar.gz
DIST_TARBALLS := $(foreach arch,$(ARCHES),$(call dist_tarball,$(arch)))

.PHONY: dist arm64 test-dist

# $(call dist_compiler,ARCH,SYSROOT). Debian's gcc looks in its own folders before those of a sysroot.
dist_compiler = $(1)-linux-gnu-gcc --sysroot=$(2) -B$(2)/usr/lib/$(1)-linux-gnu \
	-isystem $(2)/usr/include/$(1)-linux-gnu -isystem $(2)/usr/include \
	-static-libgcc -ffunction-sections -fdata-sections $(HARDENING)
DIST_LINK_FLAGS := -Wl,--gc-sections,--as-needed \
	-Wl,--wrap=X509_get_default_cert_file,--wrap=X509_get_default_cert_dir

# $(call dist_rules,ARCH,FOLDER)
define dist_rules
$(call variant,dist-$(1),$(2)/porthole,$$(call dist_compiler,$(1),$(CURDIR)/$(2)/sysroot) $$(CFLAGS))

$(2)/%: override H264 := 1
$(2)/%: LIBRARY_CFLAGS = -I$(2)/sysroot/usr/include/pixman-1
$(2)/%: LINK_FLAGS = $(DIST_LINK_FLAGS) -Wl,--start-group $(2)/sysroot/archives/*.a -Wl,--end-group -pthread -ldl -lm
$(2)/porthole: $(2)/packaging/dist/openssl_defaults.o
$(OBJECTS:%=$(2)/%) $(2)/packaging/dist/openssl_defaults.o: $(2)/sysroot.ok

$(2)/sysroot.ok: packaging/dist/fetch-libraries.sh packaging/dist/make-sysroot.sh
	@echo SYSROOT $(2)/sysroot
	@rm -rf $(2)/downloads $(2)/sysroot && mkdir -p $(2)
	@{ packaging/dist/fetch-libraries.sh $(1) $(2)/downloads && \
		CC='$$(call dist_compiler,$(1),$(CURDIR)/$(2)/sysroot) -O2' \
		packaging/dist/make-sysroot.sh $(1) $(2)/downloads $(2)/sysroot; \
	} >$(2)/sysroot.log 2>&1 || { tail -n 40 $(2)/sysroot.log; exit 1; }
	@touch $$@

$(call dist_tarball,$(1)): $(2)/porthole $(DIST_MANUAL) $(wildcard packaging/dist/*)
	@echo PACK $$@
	@packaging/dist/check-binary.sh $$<
	@packaging/dist/make-tarball.sh $(VERSION) $(1) $(2) $(DIST_MANUAL) $$@
endef

$(foreach arch,x86_64 aarch64,$(eval $(call dist_rules,$(arch),build/dist-$(arch))))

dist:
	@$(MAKE) deps DEPS='build dist $(ARCHES)'
	@$(MAKE) $(DIST_TARBALLS)

arm64:
	@$(MAKE) deps DEPS='build dist aarch64'
	@$(MAKE) build/dist-aarch64/porthole
	install -D build/dist-aarch64/porthole build/arm64/porthole

# build/chroots/SUITE-ARCH.tar: Debian's base system, or only its C library where ARCH needs an emulator.
build/chroots/%-$(HOST_ARCH).tar:
	@mkdir -p $(@D)
	unshare --mount mmdebstrap --quiet --variant=apt $* $@

build/chroots/%.tar: SUITE = $(firstword $(subst -, ,$*))
build/chroots/%.tar:
	@mkdir -p $(@D)
	unshare --mount mmdebstrap --quiet --variant=extract --include=libc6/$(SUITE),base-files \
		--architectures=$(if $(filter %-x86_64,$*),amd64,arm64) $(SUITE) $@

# Runs each tarball on Debian 11, 12 and 13. It needs root.
test-dist:
	@$(MAKE) deps DEPS='build run test chroot'
	@$(MAKE) dist
	@$(MAKE) build/tests/painter $(foreach suite,bullseye bookworm trixie,$(ARCHES:%=build/chroots/$(suite)-%.tar))
	TARBALLS='$(DIST_TARBALLS)' $(NODE_TEST) tests/release/dist.test.mjs
