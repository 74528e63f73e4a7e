# SPDX-License-Identifier: GPL-2.0
# make test-history [KERNEL=RELEASE] [MINUTES=N] [RENEW=1]
# make bench-history [KERNEL=RELEASE] [MINUTES=N]

.PHONY: test-history bench-history

test-history:
	@tests/history/play $(if $(RENEW),--renew) $(or $(KERNEL),rhel6) $(or $(MINUTES),30)

bench-history:
	@tests/history/bench $(or $(KERNEL),rhel6) $(or $(MINUTES),10)
