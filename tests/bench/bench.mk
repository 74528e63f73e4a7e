# SPDX-License-Identifier: GPL-2.0
# make bench [KERNEL=RELEASE] [PARTS='module peers jobs scale service stretch servers locks stacks']

.PHONY: bench
bench:
	@tests/vm/setup kernel 6.1 && tests/vm/setup kernel 6.12
	@status=0; \
	for kernel in $(or $(KERNEL),$$(tests/vm/run --list | \
			grep -E '^(2\.6\.32-754.*x86_64|6\.12?\..*)$$')); do \
		tests/bench/run $$kernel $(PARTS) || status=1; \
	done; \
	exit $$status
