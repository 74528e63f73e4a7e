# SPDX-License-Identifier: GPL-2.0
# The reporter. Every C file in the folders below is part of it. O names the
# folder for what is built.

O ?= .
CFLAGS ?= -O2 -g
LDLIBS ?= -lmnl -ljson-c -lz -lncursesw -ltinfo -lm -lrt -lpthread

VERSION := $(shell cat ../VERSION)
FLAGS := -std=gnu99 -Wall -Wextra -Wmissing-prototypes -D_GNU_SOURCE -I. -I$(O) \
	-DTASKWHY_VERSION='"$(VERSION)"'

FOLDERS := util model collect findings findings/table findings/label \
	findings/graph findings/roots findings/words findings/rules \
	history compare render render/html top doctor cmd

# --user-stacks needs libdw, of elfutils 0.159 or later. LIBDW=no leaves it out.
LIBDW := $(shell $(CC) $(CPPFLAGS) -E -include elfutils/libdwelf.h -x c /dev/null \
	>/dev/null 2>&1 && echo yes)
SAMPLER_FOLDERS := ustack ustack/hotspot
ifeq ($(LIBDW),yes)
FOLDERS += $(SAMPLER_FOLDERS)
SAMPLER_LIBS := -ldw -lelf -ldl
endif

OBJECTS := $(patsubst %.c,$(O)/%.o,$(sort $(wildcard $(FOLDERS:=/*.c))))

.PHONY: clean

$(O)/taskwhy: $(O)/main.o $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(SAMPLER_LIBS) $(LDLIBS)
ifeq ($(LIBDW),)
	@echo "libdw is not installed, so this taskwhy lacks --user-stacks."
endif

# All but main(), for the unit tests and the fuzzers.
$(O)/libtaskwhy.a: $(OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(O)/%.o: %.c ../VERSION Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -MT $@ -c -o $@ $<

# The style sheet goes into the program as a string a line.
STYLE := $(O)/render/html/style.css.h
$(O)/render/html/markup.o: $(STYLE)
$(STYLE): render/html/style.css
	@mkdir -p $(@D)
	sed -e '/^\/\*.*\*\/$$/d' -e 's/[\\"]/\\&/g' -e 's/.*/"&\\n"/' $< >$@

# The names of the system calls, from the kernel's headers.
CALLS := $(O)/ustack/calls.h
$(O)/ustack/names.o: $(CALLS)
$(CALLS):
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) -E -dM -include asm/unistd.h -x c /dev/null | \
		sed -n 's/^.define __NR_\([a-z0-9_]*\) \([0-9]*\)$$/[\2] = "\1",/p' >$@

clean:
	rm -f $(O)/taskwhy $(O)/libtaskwhy.a $(O)/main.[od] $(STYLE) $(CALLS) \
		$(FOLDERS:%=$(O)/%/*.[od]) $(SAMPLER_FOLDERS:%=$(O)/%/*.[od])

-include $(O)/main.d $(OBJECTS:.o=.d)
