# The gateway with the libwebsockets of other systems: Debian 11 has 4.0, as Ubuntu 22.04 does, and
# Debian 13 has 4.3, as Ubuntu 24.04 does. `make test` covers the one that is installed.
LWS_SUITES := bullseye trixie
LWS_TESTS := access api blocking connections fairness files lifecycle limits protocol requests tls view

.PHONY: test-libwebsockets

# Debian 11 built its archive for OpenSSL 1.1, two of whose functions have new names in 3.
build/lws-%/libwebsockets.a:
	@echo FETCH libwebsockets-dev/$*
	@rm -rf $(@D) && mkdir -p $(@D)
	@cd $(@D) && mmdebstrap --quiet --mode=$(if $(filter 0,$(shell id -u)),root,chrootless) --variant=extract \
		--extract-hook='APT_CONFIG=$$MMDEBSTRAP_APT_CONFIG apt-get -qq download libwebsockets-dev/$*' $* /dev/null
	@dpkg-deb --extract $(@D)/*.deb $(@D)
	@objcopy --redefine-sym SSL_get_peer_certificate=SSL_get1_peer_certificate \
		--redefine-sym EVP_PKEY_id=EVP_PKEY_get_id $(@D)/usr/lib/*/libwebsockets.a $@

define lws_rules
$(call variant,lws-$(1),build/lws-$(1)/porthole,$$(CC) $$(CFLAGS) $$(SANITIZERS) -Werror -isystem build/lws-$(1)/usr/include)
build/lws-$(1)/porthole: LDFLAGS += build/lws-$(1)/libwebsockets.a -lcap -lev -luv -lz
$(OBJECTS:%=build/lws-$(1)/%): | build/lws-$(1)/libwebsockets.a
endef
$(foreach suite,$(LWS_SUITES),$(eval $(call lws_rules,$(suite))))

test-libwebsockets:
	@$(MAKE) deps DEPS='build video run test chroot'
	@$(MAKE) $(E2E_NEEDS) $(LWS_SUITES:%=build/lws-%/porthole)
	for suite in $(LWS_SUITES); do \
		GATEWAY=build/lws-$$suite/porthole $(NODE_TEST) $(LWS_TESTS:%=tests/e2e/%.test.mjs) || exit 1; \
	done
