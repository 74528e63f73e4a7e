# SPDX-License-Identifier: GPL-2.0
# Every collector of three JDKs against its GC log, on this host: about 7 minutes.
# And what is read from a JVM's memory, under each layout of objects and code.

JVM_LAYOUTS := 8 11 17 8,-Xmx30g 8,-XX:-UseCompressedOops,-XX:+UseG1GC \
	17,-XX:-TieredCompilation,-XX:+UseShenandoahGC \
	17,-Xint,-XX:-UseCompressedClassPointers,-Xshare:off

.PHONY: test-jvms test-jvm-memory

test-jvms:
	@tests/vm/setup packages
	@$(MAKE) -s reporter
	@tests/jvm/matrix $(if $(CASES),'$(CASES)')

test-jvm-memory:
	@tests/vm/setup packages clang libclang-rt-dev openjdk-17-jdk-headless
	@$(MAKE) -s build/sanitized/jvm-reader
	@tests/jvm/memory 1000 $(JVM_LAYOUTS)

build/sanitized/jvm-reader: tests/jvm/reader.c $(wildcard userspace/ustack/hotspot/*) \
		$(patsubst %,userspace/util/%.c,base map strbuf text vec)
	@mkdir -p $(@D)
	$(SANITIZED_CC) -o $@ $(filter %.c,$^)
