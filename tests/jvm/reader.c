// SPDX-License-Identifier: GPL-2.0
/*
 * Drives ustack/hotspot on a live JVM, with no sampler around it.
 *
 *   reader PID LIBJVM          prints a line for each thread: tid, name, lock, holder, frames
 *   reader PID LIBJVM ROUNDS   reads it that often, each time with other damage to what is read
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>

#include "ustack/hotspot/hotspot.h"

/* Far more than a JVM of a few threads needs, and far less than a loop without end. */
#define MAX_READS	2000000
#define NR_SEEN		4096
#define STACK_WORDS	512

static int pid;
static void *library;
static uint64_t library_start;

static unsigned int damage_one_in;	/* words */
static unsigned long reads;
/* Words that were read before. As damage they make cycles, and pointers to the wrong type. */
static uint64_t seen[NR_SEEN];
/* Those of them that point into generated code. */
static uint64_t seen_code[NR_SEEN];
static struct hotspot *opened;

static uint64_t damaged(uint64_t word)
{
	switch (random() % 6) {
	case 0: return 0;
	case 1: return UINT64_MAX >> random() % 64;
	case 2: return word ^ UINT64_C(1) << random() % 64;
	case 3: return word + random() % 65 - 32;
	case 4: return seen_code[random() % NR_SEEN];
	default: return seen[random() % NR_SEEN];
	}
}

static bool read_memory(void *context __maybe_unused, uint64_t address, void *buffer, size_t size)
{
	struct iovec here = { buffer, size }, there = { (void *)address, size };
	uint64_t word;

	if (++reads > MAX_READS)
		die("the reading does not end");
	if (process_vm_readv(pid, &here, 1, &there, 1, 0) != (ssize_t)size)
		return false;
	for (char *at = buffer; damage_one_in && at < (char *)buffer + size; at += sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		(opened && hotspot_owns(opened, word) ? seen_code : seen)[random() % NR_SEEN] = word;
		word = random() % damage_one_in ? word : damaged(word);
		memcpy(at, &word, sizeof(word));
	}
	return true;
}

/* The same file is loaded here, so a symbol lies as far from its start. */
static uint64_t find_symbol(void *context __maybe_unused, const char *name)
{
	char *symbol = dlsym(library, name);
	Dl_info info;

	return symbol && dladdr(symbol, &info) ? library_start + (symbol - (char *)info.dli_fbase) : 0;
}

static void find_library(const char *path)
{
	char line[4096];
	FILE *maps;

	snprintf(line, sizeof(line), "/proc/%d/maps", pid);
	maps = fopen(line, "r");
	library = dlopen(path, RTLD_LAZY);
	while (maps && !library_start && fgets(line, sizeof(line), maps))
		if (strstr(line, HOTSPOT_LIBRARY))
			library_start = strtoull(line, NULL, 16);
	if (!library || !library_start)
		die("%d has not loaded %s", pid, path);
	fclose(maps);
}

static bool print_frame(void *out, const struct hotspot_frame *frame)
{
	fprintf(out, " %s", frame->name ?: "?");
	return true;
}

static void print_threads(struct hotspot *vm, FILE *out)
{
	const struct hotspot_thread *thread;

	for (size_t left = hotspot_threads(vm, &thread); left; left--, thread++) {
		fprintf(out, "%d|%s|%s|%s|", thread->tid, hotspot_thread_name(vm, thread) ?: "?",
			thread->lock_class ?: "",
			thread->holder ? hotspot_thread_name(vm, thread->holder) ?: "?" : "");
		hotspot_thread_stack(vm, thread, print_frame, out);
		fputc('\n', out);
	}
}

/* The stack is made of addresses of code and of its own words, so that many steps succeed. */
static void unwind_rubbish(struct hotspot *vm, FILE *out)
{
	size_t words = 1 + random() % STACK_WORDS;
	uint64_t *stack = xzalloc(words * sizeof(*stack)), base = seen[random() % NR_SEEN];
	struct hotspot_cursor cursor = {
		.pc = seen_code[random() % NR_SEEN] + random() % 64,
		.sp = base, .bp = base + random() % STACK_WORDS * 8, .interrupted = random() % 2,
		.stack_address = base, .stack = stack, .stack_size = words * sizeof(*stack),
	};

	for (size_t i = 0; i < words; i++)
		stack[i] = random() % 3 ? damaged(base + random() % STACK_WORDS * 8) :
					  seen_code[random() % NR_SEEN];
	if (hotspot_unwind(vm, &cursor, print_frame, out) && cursor.sp <= base)
		die("the unwinder went down the stack");
	free(stack);
}

/* One round in four damages the tables too. Returns whether the JVM could be opened. */
static bool read_damaged(const struct hotspot_access *access, unsigned int round, FILE *out)
{
	struct error error;
	bool starting;

	srandom(round);
	reads = 0;
	damage_one_in = round % 4 ? 0 : 500;
	opened = hotspot_open(access, &starting, &error);
	if (!opened)
		return false;
	for (damage_one_in = 4096; damage_one_in > 1; damage_one_in /= 4) {
		print_threads(opened, out);
		for (int i = 0; i < 20; i++)
			unwind_rubbish(opened, out);
		hotspot_refresh(opened);
	}
	hotspot_close(opened);
	opened = NULL;
	return true;
}

int main(int argc, char **argv)
{
	struct hotspot_access access = { read_memory, find_symbol, NULL };
	unsigned int rounds = argc > 3 ? atoi(argv[3]) : 0, good = 0;
	struct hotspot *vm;
	struct error error;
	bool starting;
	FILE *nowhere;

	if (argc < 3)
		die("usage: reader PID LIBJVM [ROUNDS]");
	pid = atoi(argv[1]);
	find_library(argv[2]);
	vm = hotspot_open(&access, &starting, &error);
	if (!vm)
		die("%s", error.text);
	print_threads(vm, stdout);
	hotspot_close(vm);

	nowhere = fopen("/dev/null", "w");
	for (unsigned int round = 0; round < rounds; round++)
		good += read_damaged(&access, round, nowhere);
	if (good < rounds * 3 / 4)
		die("it was opened in only %u rounds of %u", good, rounds);
	return fclose(nowhere);
}
