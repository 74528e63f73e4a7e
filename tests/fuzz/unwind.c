// SPDX-License-Identifier: GPL-2.0
/*
 * Any text as a process's /tmp/perf-PID.map. The text also seeds damage to a library
 * that the process maps, and the stacks that lead through it. Unwinding must end, give
 * names of bounded length, and leave tables that a recording can hold.
 */
#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "tables.h"
#include "ustack/names.h"
#include "ustack/sampler.h"
#include "ustack/tally.h"

#define MAX_LIBRARY	(1 << 20)
#define HEADER_BYTES	2048
#define GENERATED	0x10000
#define GENERATED_BYTES	0x1000
#define STACK		0x7000000
#define STACK_WORDS	256
#define NR_STACKS	8

/* The library is zlib, and is mapped from @base on. */
static _Alignas(Elf64_Ehdr) char intact[MAX_LIBRARY];
static char *base;
static size_t library_size, crc32_offset;

/* No reporter watches this process. */
void sampler_at_process(int pid __maybe_unused)
{
}

void sampler_at_file(uint64_t dev __maybe_unused, uint64_t inode __maybe_unused)
{
}

bool sampler_shuns_process(int pid __maybe_unused)
{
	return false;
}

bool sampler_shuns_file(uint64_t dev __maybe_unused, uint64_t inode __maybe_unused)
{
	return false;
}

static void require(bool condition)
{
	if (!condition)
		abort();
}

/* Half of it goes to the headers, which lie at both ends. */
static size_t damage(char *bytes, int count)
{
	for (int i = 0; i < count; i++) {
		size_t at = random() % (random() % 2 ? library_size : HEADER_BYTES);

		bytes[random() % 2 ? at : library_size - 1 - at] = random() % 3 ? random() : 0xff;
	}
	return !count || random() % 16 ? library_size : 1 + random() % library_size;
}

/* As the loader did before the damage. A segment's address may differ from its offset. */
static void load_segments(const char *bytes)
{
	const Elf64_Ehdr *header = (const void *)intact;
	const Elf64_Phdr *segment = (const void *)(intact + header->e_phoff);

	for (int i = 0; i < header->e_phnum; i++, segment++)
		if (segment->p_type == PT_LOAD)
			memcpy(base + segment->p_vaddr, bytes + segment->p_offset, segment->p_filesz);
}

/* With another file's inode, the library has to be read from memory. */
static struct target *map_library(char *path, int nr_damages, bool from_memory)
{
	static uint64_t false_inode = UINT64_MAX;
	static char bytes[MAX_LIBRARY];
	struct mapping generated = { .start = GENERATED, .end = GENERATED + GENERATED_BYTES };
	struct mapping library = { .start = (uintptr_t)base, .end = (uintptr_t)base + library_size };
	size_t size = damage(memcpy(bytes, intact, library_size), nr_damages);
	struct target *target = target_new(getpid(), NULL);
	int fd = mkstemp(path);
	struct stat status;

	require(fd >= 0 && write(fd, bytes, size) == (ssize_t)size && !fstat(fd, &status));
	close(fd);
	load_segments(bytes);
	library.dev = false_inode--;
	library.inode = from_memory ? false_inode : status.st_ino;
	target->has_maps = true;
	target->reread_ns = UINT64_MAX;
	target_map(target, &library, path);
	target_map(target, &generated, "");
	return target;
}

/* Many are return addresses or addresses in the stack, so that many steps succeed. */
static uint64_t any_word(void)
{
	const char *call = memchr(base + random() % library_size, 0xe8, 256);

	switch (random() % 6) {
	case 0: return UINT64_MAX >> random() % 64;
	case 1: return STACK + random() % STACK_WORDS * 8;
	case 2: return GENERATED + random() % GENERATED_BYTES;
	case 3: return (uintptr_t)base + random() % library_size;
	default: return (uintptr_t)call + 5;
	}
}

static void unwind_from(struct target *target, uint64_t pc, struct trace *trace)
{
	size_t count = 1 + random() % STACK_WORDS;
	uint64_t *words = xreallocarray(NULL, count, sizeof(*words));
	struct stack_copy stack = { STACK, (char *)words, count * sizeof(*words), false };
	struct registers registers = { .known = random() % BIT(NR_REGISTERS) };
	struct sighting sighting = { target, 1, "user", "", "", "", NULL };

	for (size_t i = 0; i < count; i++)
		words[i] = any_word();
	for (int i = 0; i < NR_REGISTERS; i++)
		registers.value[i] = any_word();
	register_set(&registers, X86_PC, pc);
	register_set(&registers, X86_SP, STACK);
	unwind(target, &registers, &stack, trace);
	free(words);
	require(trace->depth <= MAX_FRAMES);
	for (size_t i = 0; i < trace->depth; i++)
		require(*trace->frames[i].function && strlen(trace->frames[i].function) <= MAX_NAME);
	sighting.stack = tally_stack(trace);
	tally_add(&sighting, 1, 1);
}

static void finish_round(const char *path)
{
	static uint64_t now_ns;
	struct table *table = table_new("usersampler", "name value");
	struct vec tables = VEC_INIT;

	tally_take(&tables, table);
	vec_push(&tables, table);
	vec_for_each(table, &tables)
		check_table(table);
	vec_release(&tables);
	targets_sweep(now_ns += NSEC_PER_SEC);
	unlink(path);
}

/* Without damage the right name must come, or all that follows would prove nothing. */
int LLVMFuzzerInitialize(int *argc __maybe_unused, char ***argv __maybe_unused)
{
	char *function = dlsym(RTLD_NEXT, "crc32_z");
	struct trace trace;
	Dl_info zlib;
	FILE *file;

	require(dladdr(function, &zlib));
	crc32_offset = function - (char *)zlib.dli_fbase;
	file = fopen(zlib.dli_fname, "r");
	library_size = fread(intact, 1, MAX_LIBRARY / 2, file);
	fclose(file);
	base = mmap(NULL, MAX_LIBRARY, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (int from_memory = 0; from_memory < 2; from_memory++) {
		char path[] = "/tmp/fuzz-unwind.XXXXXX";

		unwind_from(map_library(path, 0, from_memory), (uintptr_t)base + crc32_offset, &trace);
		require(trace.depth && streq(trace.frames[0].function, "crc32_z"));
		finish_round(path);
	}
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char path[] = "/tmp/fuzz-unwind.XXXXXX", *map_path = xasprintf("/tmp/perf-%d.map", getpid());
	FILE *map = fopen(map_path, "wx");
	struct target *target;
	struct trace trace;

	require(map && fwrite(data, 1, size, map) == size && !fclose(map));
	srandom(crc32(0, data, size));
	target = map_library(path, 1 << random() % 9, random() % 3 == 0);
	for (int i = 0; i < NR_STACKS; i++)
		unwind_from(target, any_word(), &trace);
	finish_round(path);
	unlink(map_path);
	free(map_path);
	return 0;
}
