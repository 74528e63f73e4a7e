# SPDX-License-Identifier: GPL-2.0
# make test-user-stacks [KERNEL=RELEASE]

.PHONY: test-user-stacks
test-user-stacks:
	@tests/vm/build host reporter
	@for kernel in $(or $(KERNEL),rhel6 6.12); do \
		tests/ustack/programs $$kernel || exit; \
	done
