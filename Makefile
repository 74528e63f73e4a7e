# SPDX-License-Identifier: GPL-2.0
# Every target that a person types. RHEL 6's make 3.81 must be able to read
# this file and those that it includes.

KDIR ?= /lib/modules/$(shell uname -r)/build
STATIC_PREFIX ?= /usr/local

.PHONY: all module reporter static clean demo test test-all lint

all: module reporter

module:
	@test -e "$(KDIR)/Makefile" || { \
		echo "No kernel headers in $(KDIR)." \
		     "Install kernel-devel (RHEL) or linux-headers (Debian)" \
		     "for this kernel, or set KDIR." >&2; \
		exit 1; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules
	@! grep -qs '^CONFIG_RETPOLINE=y' "$(KDIR)/.config" || \
		grep -qa retpoline=Y taskwhy.ko || \
		echo "WARNING: this compiler has no retpolines, and the kernel" \
		     "has. Loading taskwhy.ko can turn the node's Spectre v2" \
		     "status to \"Vulnerable\" until a reboot. Update gcc," \
		     "and run \"make clean all\"." >&2

reporter:
	$(MAKE) -C userspace

# The reporter with json-c and libmnl inside it, which early RHEL 6 lacks. libc,
# zlib and ncurses stay shared: every RHEL 6 has them, and locales and terminal
# types then work as the node has them. The linker would prefer a shared library
# beside an archive, so the archives get a directory of their own. Early RHEL 6
# has too old a libdw and kernel for user stacks, so those are left out.
static:
	rm -rf build/static userspace/taskwhy
	mkdir -p build/static
	@cp $(STATIC_PREFIX)/lib/libjson-c.a $(STATIC_PREFIX)/lib/libmnl.a \
		build/static || { \
		echo "Build json-c and libmnl as Documentation/install.md says," \
		     "or set STATIC_PREFIX." >&2; \
		exit 1; }
	$(MAKE) -C userspace LIBDW=no LDFLAGS="-L$(CURDIR)/build/static $(LDFLAGS)" \
		CPPFLAGS="-I$(abspath $(STATIC_PREFIX))/include $(CPPFLAGS)"

# Kbuild's own clean needs the headers, and would sweep the whole checkout.
clean:
	$(MAKE) -C userspace clean
	find kmod \( -name '*.o' -o -name '.*.cmd' -o -name '.*.d' \) -delete
	rm -rf build taskwhy.ko* taskwhy.o taskwhy.mod* .*.cmd .*.o \
		.tmp_versions Module.symvers Module.markers modules.order \
		kmod/compat/.generated

demo:
	@tests/demo/run $(KERNEL)

test:
	@tests/run $(if $(KERNEL),--kernel $(KERNEL)) $(SUITE)

test-all:
	@tests/run --all $(SUITE)

lint:
	@.ci/lint $(FILES)

-include $(wildcard packaging/*.mk tests/*/*.mk)
