# SPDX-License-Identifier: GPL-2.0
# Healthy servers under load in four guests. GUEST= and CASE= choose among them,
# and RENEW=1 also replaces the recordings in the tree.

.PHONY: test-servers test-ill-servers

test-servers:
	@tests/servers/play $(if $(RENEW),--renew) $(GUEST) $(CASE)

# The incidents that need the real servers, live. It takes KERNEL= and RENEW=1.
test-ill-servers:
	@status=0; for kernel in $(or $(KERNEL),rhel6 6.12); do \
		tests/incidents/play $(if $(RENEW),--renew) $$kernel \
			$(basename $(notdir $(wildcard tests/incidents/cases/real-*.sh))) || status=1; \
	done; exit $$status
