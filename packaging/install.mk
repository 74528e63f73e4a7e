# SPDX-License-Identifier: GPL-2.0
# "make install" and "make uninstall". The packages are made with the same
# targets. Documentation/install.md lists the variables.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBEXECDIR ?= $(PREFIX)/libexec
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/taskwhy
BASHCOMPDIR ?= $(PREFIX)/share/bash-completion/completions
INIT ?= $(if $(wildcard /run/systemd/system),systemd,sysv)
INITDIR ?= /etc/init.d
UNITDIR ?= $(PREFIX)/lib/systemd/system
CONFDIR ?= $(if $(wildcard /etc/debian_version),/etc/default,/etc/sysconfig)

VERSION := $(shell cat VERSION)

# The release that KDIR's headers are for, or with none the running one.
KERNEL_RELEASE ?= $(firstword $(shell cut -s -d '"' -f 2 /dev/null \
	$(wildcard $(KDIR)/include/*/utsrelease.h); uname -r))

module_dir = $(DESTDIR)/lib/modules/$(KERNEL_RELEASE)/extra/taskwhy
dkms_dir = $(DESTDIR)/usr/src/taskwhy-$(VERSION)
log_dir = $(DESTDIR)/var/log/taskwhy
settings = $(DESTDIR)$(CONFDIR)/taskwhy
init_script = $(DESTDIR)$(INITDIR)/taskwhy
service_steps = $(DESTDIR)$(LIBEXECDIR)/taskwhy-service
epilog = $(DESTDIR)$(LIBEXECDIR)/taskwhy-epilog
unit = $(DESTDIR)$(UNITDIR)/taskwhy.service
documents = COPYING $(wildcard README.md Documentation/*.md \
	Documentation/contributing/*.md Documentation/ABI/*/* packaging/fleet/*)

# $(call fill_in,TEMPLATE,FILE,MODE)
fill_in = install -D -m $(3) $(1) "$(2)" && \
	sed -i -e 's|@VERSION@|$(VERSION)|g' -e 's|@BINDIR@|$(BINDIR)|g' \
	       -e 's|@LIBEXECDIR@|$(LIBEXECDIR)|g' \
	       -e 's|@CONFDIR@|$(CONFDIR)|g' "$(2)"
# Under DESTDIR the running system is left alone.
when_live = $(if $(DESTDIR),@:,PATH="$$PATH:/sbin:/usr/sbin";)
remove_if_empty = [ ! -d "$(1)" ] || rmdir --ignore-fail-on-non-empty "$(1)"

.PHONY: install install-reporter install-module install-service install-dkms \
	install-sysv install-systemd uninstall uninstall-reporter \
	uninstall-module uninstall-service uninstall-dkms

install: install-module install-reporter install-service

install-module: module
	install -D -m 644 taskwhy.ko "$(module_dir)/taskwhy.ko"
	$(when_live) depmod $(KERNEL_RELEASE)

install-reporter: reporter
	install -D -m 755 userspace/taskwhy "$(DESTDIR)$(BINDIR)/taskwhy"
	install -D -m 644 Documentation/taskwhy.8 \
		"$(DESTDIR)$(MANDIR)/man8/taskwhy.8"
	install -D -m 644 packaging/completion.bash \
		"$(DESTDIR)$(BASHCOMPDIR)/taskwhy"
	@for file in $(documents); do \
		install -D -m 644 $$file "$(DESTDIR)$(DOCDIR)/$$file" || exit; \
	done

install-service: install-$(INIT)
	$(call fill_in,packaging/service/taskwhy-service,$(service_steps),755)
	$(call fill_in,packaging/service/taskwhy-epilog,$(epilog),755)
	[ -e "$(settings)" ] || \
		install -D -m 644 packaging/service/settings "$(settings)"
	install -d -m 750 "$(log_dir)"

install-sysv:
	$(call fill_in,packaging/service/taskwhy.init,$(init_script),755)

install-systemd:
	$(call fill_in,packaging/service/taskwhy.service,$(unit),644)

install-dkms:
	$(call fill_in,packaging/dkms.conf,$(dkms_dir)/dkms.conf,644)
	@for file in Kbuild VERSION $(call sources_in,kmod); do \
		install -D -m 644 $$file "$(dkms_dir)/$$file" || exit; \
	done

uninstall: uninstall-service uninstall-reporter uninstall-module

uninstall-module:
	rm -rf "$(module_dir)"
	$(call remove_if_empty,$(dir $(module_dir)))
	$(when_live) depmod $(KERNEL_RELEASE)

uninstall-reporter:
	rm -f "$(DESTDIR)$(BINDIR)/taskwhy" \
		"$(DESTDIR)$(MANDIR)/man8/taskwhy.8" \
		"$(DESTDIR)$(BASHCOMPDIR)/taskwhy"
	@cd "$(DESTDIR)$(DOCDIR)" 2>/dev/null || exit 0; rm -f $(documents); \
	for dir in $(filter-out ./,$(sort $(dir $(documents)))); do \
		[ ! -d $$dir ] || rmdir -p --ignore-fail-on-non-empty $$dir; \
	done
	$(call remove_if_empty,$(DESTDIR)$(DOCDIR))

# Settings that someone has changed stay, and so do recordings.
uninstall-service:
ifeq ($(DESTDIR),)
	[ ! -e "$(init_script)" ] || "$(init_script)" stop
	[ ! -e "$(init_script)" ] || [ ! -x /sbin/chkconfig ] || \
		/sbin/chkconfig --del taskwhy
	[ ! -e "$(unit)" ] || \
		{ systemctl stop taskwhy; systemctl disable taskwhy; }
endif
	rm -f "$(init_script)" "$(unit)" "$(service_steps)" "$(epilog)"
	! cmp -s packaging/service/settings "$(settings)" || rm "$(settings)"
	$(call remove_if_empty,$(log_dir))

uninstall-dkms:
	rm -rf "$(dkms_dir)"
