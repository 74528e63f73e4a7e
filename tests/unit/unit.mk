# SPDX-License-Identifier: GPL-2.0
# The reporter under ASan and UBSan, built once for the unit tests and the
# fuzzers.

SANITIZED := build/sanitized
SANITIZE := -O1 -g -Werror -fsanitize=address,undefined \
	-fno-sanitize-recover=all
SANITIZED_CC := clang -std=gnu99 -Wall -Wextra -D_GNU_SOURCE -Iuserspace \
	$(SANITIZE)
SANITIZED_LIBS := $(SANITIZED)/libtaskwhy.a -ldw -lelf -ldl \
	$(shell sed -n 's/^LDLIBS ?=//p' userspace/Makefile)
UNIT_OBJECTS := $(patsubst %.c,$(SANITIZED)/%.o,$(wildcard tests/unit/*.c))

.PHONY: unit always

unit: $(SANITIZED)/unit

$(SANITIZED)/libtaskwhy.a: always
	$(MAKE) -C userspace O=$(CURDIR)/$(SANITIZED) CC=clang \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' $(CURDIR)/$@

$(SANITIZED)/tests/%.o: tests/%.c
	@mkdir -p $(@D)
	$(SANITIZED_CC) -MMD -MP -MT $@ -c -o $@ $<

$(SANITIZED)/unit: $(UNIT_OBJECTS) $(SANITIZED)/libtaskwhy.a
	$(SANITIZED_CC) -o $@ $(UNIT_OBJECTS) $(SANITIZED_LIBS)

-include $(wildcard $(SANITIZED)/tests/*/*.d)
