# SPDX-License-Identifier: GPL-2.0
# "make replay" judges the recordings in the tree, and with CASE=NAME also shows
# the reports. "make recordings" makes them anew. Both take KERNEL= and CASE=.
# "make test-service" plays the cases with syscalls=auto, and takes CASE= too.

.PHONY: replay recordings test-service

test-service:
	@tests/incidents/service $(CASE)

replay:
	@tests/incidents/replay $(if $(CASE),-v $(addprefix $(KERNEL:=/),$(CASE)))

recordings:
	@status=0; for kernel in $(or $(KERNEL),rhel6 6.12); do \
		tests/incidents/play --renew $$kernel $(CASE) || status=1; \
	done; exit $$status
