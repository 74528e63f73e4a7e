# SPDX-License-Identifier: GPL-2.0

.PHONY: stress stress-programs

stress: stress-programs
	@tests/stress/run $(or $(PERCENT),100) $(KERNEL)

stress-programs: build/stress/stress build/stress/ia32

stress-objects := $(patsubst tests/%.c,build/stress.o/%.o, \
	$(filter-out %/ia32.c,$(wildcard tests/stress/*.c)) \
	$(addprefix tests/selftests/lib/,check.c module.c runner.c table.c task.c))

build/stress.o/%.o: tests/%.c $(wildcard tests/stress/*.h tests/selftests/lib/*.h)
	@mkdir -p $(@D)
	tests/vm/cc musl -std=gnu99 -D_GNU_SOURCE -O2 -Wall -Wextra -Werror \
		-Itests/selftests -c -o $@ $<

build/stress/stress: $(stress-objects)
	@mkdir -p $(@D)
	tests/vm/cc musl -pthread -o $@ $^

build/stress/ia32: tests/stress/ia32.c tests/stress/ia32.h
	@mkdir -p $(@D)
	tests/vm/cc host -m32 -O2 -Wall -Wextra -Werror -static -nostdlib \
		-ffreestanding -fno-pie -no-pie -fno-stack-protector -o $@ $<
