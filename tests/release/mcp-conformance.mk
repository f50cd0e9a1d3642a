CONFORMANCE_TOOLS := build/mcp-conformance
# The first release that knows the protocol of 2026-07-28. It needs Node 22.
CONFORMANCE_VERSION := 0.2.0-alpha.12

.PHONY: test-mcp-conformance

$(CONFORMANCE_TOOLS)/installed: tests/release/mcp-conformance.mk
	rm -rf $(@D)
	@[ $$(node -p 'parseInt(process.versions.node)') -ge 22 ] || \
		micromamba create -q -y -p $(abspath $(@D)) --override-channels -c conda-forge nodejs=22 || \
		{ echo "The suite needs Node 22. Put that on PATH, or else micromamba." >&2; exit 1; }
	PATH="$(abspath $(@D))/bin:$$PATH" npm install --global --prefix $(abspath $(@D)) \
		--ignore-scripts --no-audit --no-fund --loglevel=error @modelcontextprotocol/conformance@$(CONFORMANCE_VERSION)
	@touch $@

# MCP's official suite, against the gateway's own tools and against a server behind --mcp-server.
test-mcp-conformance: $(CONFORMANCE_TOOLS)/installed
	@$(MAKE) deps DEPS='build video run test'
	@$(MAKE) build/sanitized/porthole
	CONFORMANCE_PATH=$(abspath $(CONFORMANCE_TOOLS))/bin $(NODE_TEST) tests/release/mcp-conformance.test.mjs
