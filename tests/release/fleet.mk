FLEET_TOOLS := build/fleet-tools
FLEET_PACKAGES := kubernetes-server=1.34 kubernetes-client=1.34 etcd coredns docker-compose bubblewrap

.PHONY: test-fleet

$(FLEET_TOOLS)/installed: tests/release/fleet.mk
	@command -v micromamba >/dev/null || \
		{ echo "micromamba is not on PATH. Install it: the Kubernetes programs come from conda-forge." >&2; exit 1; }
	rm -rf $(@D)
	micromamba create -q -y -p $(abspath $(@D)) --override-channels -c conda-forge $(FLEET_PACKAGES)
	@touch $@

# Runs docs/deploy/kubernetes on a real control plane, in a network namespace that has no way out.
test-fleet:
	@test "$$(id -u)" = 0 || { echo "This test needs root, to make namespaces and change users." >&2; exit 1; }
	@$(MAKE) $(FLEET_TOOLS)/installed
	@$(MAKE) deps DEPS='build video run test fleet'
	@$(MAKE) build/porthole
	PATH="$(abspath $(FLEET_TOOLS))/bin:$$PATH" unshare --net $(NODE_TEST) tests/release/fleet.test.mjs
