# SPDX-License-Identifier: GPL-2.0
# "make dist", "make rpm" and "make deb". Each leaves its files in build/dist.
# The packages are built from the tarball, so they need nothing else.

# The files under the given paths, less what a build leaves among them.
sources_in = $(sort $(shell find $(wildcard $(1)) -name .generated -prune -o \
	-type f ! -name '*.[od]' ! -name '.*.cmd' ! -name '*~' \
	! -name style.css.h ! -path userspace/ustack/calls.h \
	! -path userspace/taskwhy -print))

dist_name = taskwhy-$(VERSION)
dist_dir = $(CURDIR)/build/dist
tarball = $(dist_dir)/$(dist_name).tar.gz
stage = build/stage/$@

.PHONY: dist rpm deb

# With the spec at its top, "rpmbuild -tb" takes the tarball as it is.
dist:
	rm -rf $(stage)
	mkdir -p $(stage)/$(dist_name) "$(dist_dir)"
	@cp -p --parents $(call sources_in,.ci .gitignore COPYING Documentation \
		Kbuild Makefile README.md VERSION kmod packaging tests userspace) \
		$(stage)/$(dist_name)
	sed 's/@VERSION@/$(VERSION)/' packaging/taskwhy.spec.in \
		>$(stage)/$(dist_name)/taskwhy.spec
	tar -C $(stage) --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX \
		-czf "$(tarball)" $(dist_name)
	rm -rf $(stage)

rpm: dist
	@command -v rpmbuild >/dev/null || { \
		echo "No rpmbuild. Install rpm-build (RHEL) or rpm (Debian)." >&2; \
		exit 1; }
	rm -rf $(stage)
	mkdir -p $(addprefix $(stage)/,BUILD RPMS SPECS SRPMS)
	MAKEFLAGS= rpmbuild --define "_topdir $(CURDIR)/$(stage)" \
		--define "kernel_release $(KERNEL_RELEASE)" \
		--define "kernel_dir $(abspath $(KDIR))" \
		--define "static_prefix $(abspath $(STATIC_PREFIX))" \
		$(if $(SIGNING_KEY),--define "signing_key $(abspath $(SIGNING_KEY))" \
		--define "signing_cert $(abspath $(SIGNING_CERT))") \
		$(RPMFLAGS) -ta "$(tarball)"
	@mv -v $(stage)/RPMS/*/*.rpm $(stage)/SRPMS/*.rpm "$(dist_dir)"
	rm -rf $(stage)

deb: dist
	rm -rf $(stage)
	mkdir -p $(stage)
	tar -C $(stage) -xzf "$(tarball)"
	cp -R packaging/debian $(stage)/$(dist_name)
	sed -i -e 's/@VERSION@/$(VERSION)/' -e "s/@DATE@/$$(date -R)/" \
		$(stage)/$(dist_name)/debian/changelog
	cd $(stage)/$(dist_name) && \
		MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign $(DEBFLAGS)
	@mv -v $(stage)/*.deb "$(dist_dir)"
	rm -rf $(stage)
