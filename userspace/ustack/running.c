// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "ustack/events.h"
#include "ustack/java.h"
#include "ustack/names.h"
#include "ustack/running.h"
#include "ustack/sleepers.h"
#include "ustack/tally.h"

static struct {
	enum sampler_reach reach;
	int self, reporter;
	bool is_rhel6;
} scope;

static void list_threads(struct target *target)
{
	char *path = xasprintf("/proc/%d/task", target->pid);
	DIR *folder = opendir(path);
	const struct dirent *entry;

	target->listed = true;
	while (folder && (entry = readdir(folder)))
		if (atoi(entry->d_name) && sleepers_add(target, atoi(entry->d_name), false))
			events_attach(atoi(entry->d_name));
	if (folder)
		closedir(folder);
	free(path);
}

/* Without perf, nothing but /proc tells of a new thread. */
static struct target *adopt(int pid)
{
	struct target *target = target_find(pid);

	if (!target || !target->nr_threads)
		target = target_new(pid, NULL);
	if (!target->listed || !events_cover_node())
		list_threads(target);
	return target;
}

void running_set_scope(const struct sampler_request *request, const int *pids)
{
	struct utsname system;

	uname(&system);
	scope.is_rhel6 = starts_with(system.release, "2.6.");
	scope.reach = request->reach;
	scope.self = getpid();
	scope.reporter = getppid();
	if (request->launcher)
		adopt(request->launcher)->sampled = false;
	for (unsigned int i = 0; i < request->nr_pids; i++)
		adopt(pids[i]);
}

/*
 * Before Linux 3.1 an interrupt saves only the registers that a callee may change,
 * and then rbp, where perf looks for rbx (arch/x86/kernel/entry_64.S, save_args).
 */
static struct registers registers_of(const struct perf_sample *sample, bool in_user_mode)
{
	static const uint8_t order[PERF_NR_REGISTERS] = {
		X86_AX, X86_BX, X86_CX, X86_DX, X86_SI, X86_DI, X86_BP, X86_SP, X86_PC,
		X86_R8, X86_R9, X86_R10, X86_R11, X86_R12, X86_R13, X86_R14, X86_R15
	};
	struct registers registers = { .known = BIT(NR_REGISTERS) - 1 };

	for (int i = 0; i < PERF_NR_REGISTERS; i++)
		registers.value[order[i]] = sample->registers[i];
	if (scope.is_rhel6 && in_user_mode) {
		registers.value[X86_BP] = registers.value[X86_BX];
		registers.known &= ~(BIT(X86_BX) | BIT(X86_R12) | BIT(X86_R13) | BIT(X86_R14) |
				     BIT(X86_R15));
	}
	return registers;
}

/*
 * Before Linux 4.1 a call's entry saves sp only on its slow path, which the module's
 * probes make it take, and which also sets cx to -1. Later kernels leave pc in cx.
 */
static bool call_saved_sp(const struct registers *registers)
{
	return registers->value[X86_CX] == UINT64_MAX ||
	       registers->value[X86_CX] == registers->value[X86_PC];
}

static const char *call_of(const struct trace *trace, const struct registers *registers)
{
	const struct site *const *sites = trace->sites;
	long number = x86_syscall_number(sites[0]->code, sites[0]->address, registers);

	for (int i = 1; number == SYSCALL_FROM_CALLER && i < NR_INNER_SITES && sites[i]; i++)
		if (x86_first_argument(sites[i]->code, sites[i]->address) >= 0)
			number = x86_first_argument(sites[i]->code, sites[i]->address);
	return name_of_call(number);
}

static struct stack_copy stack_of(const struct perf_sample *sample, uint64_t sp)
{
	struct stack_copy stack = { .address = sp, .bytes = sample->stack };

	if (sample->stack_size && sample->abi == PERF_ABI_64)
		memcpy(&stack.size, sample->stack + sample->stack_size, sizeof(stack.size));
	return stack;
}

static struct target *sampled_target(int pid)
{
	struct target *target = target_find(pid);

	if (!target && scope.reach == REACH_ALL && pid && pid != scope.self && pid != scope.reporter)
		target = adopt(pid);
	return target && target->sampled ? target : NULL;
}

static void take_sample(const struct perf_sample *sample)
{
	bool in_user_mode = (sample->header.misc & PERF_MISC_MODE) == PERF_MISC_USER, in_call;
	struct target *target = sample->abi ? sampled_target(sample->pid) : NULL;
	struct sighting sighting = { target, sample->tid, "user", "", "", "", NULL };
	struct registers registers;
	struct stack_copy stack;
	struct trace trace;

	if (!target)
		return;
	sampler_at_process(target->pid);
	target_identify(target);
	registers = registers_of(sample, in_user_mode);
	stack = stack_of(sample, registers.value[X86_SP]);
	unwind(target, &registers, &stack, &trace);
	if (!trace.depth) {
		/* In the middle of an exec, the registers are those of the program before. */
		tally_lose(in_user_mode);
		return;
	}
	in_call = !in_user_mode && trace.sites[0] &&
		  x86_follows_syscall(trace.sites[0]->code, trace.sites[0]->address);
	if (in_call && !call_saved_sp(&registers)) {
		stack.size = 0;
		unwind(target, &registers, &stack, &trace);
	}
	if (in_call) {
		sighting.state = "syscall";
		sighting.call = call_of(&trace, &registers);
	} else if (!in_user_mode) {
		sighting.state = "kernel";
	} else if (trace.sites[0] && trace.sites[0]->spins) {
		sighting.state = "spin";
	}
	java_saw_thread(target, sample->tid, stack.address, &trace);
	sighting.stack = tally_stack(&trace);
	tally_add(&sighting, 1, events_period_ns());
}

static void take_fork(const struct perf_task *task)
{
	struct target *target = target_find(task->parent_pid);

	if (task->pid != task->parent_pid) {
		struct target *old = target_find(task->pid);

		if (target && scope.reach != REACH_LISTED) {
			target = target_new(task->pid, target);
		} else {
			/* A stranger has got the pid of one that was in scope. */
			if (old && !old->nr_threads)
				old->sampled = false;
			return;
		}
	}
	if (target)
		sleepers_add(target, task->tid, true);
}

static void take_comm(const struct perf_comm *comm)
{
	struct target *target = target_find(comm->pid);

	if (!target || comm->pid != comm->tid)
		return;
	snprintf(target->comm, sizeof(target->comm), "%s", comm->comm);
	if (comm->header.misc & PERF_MISC_EXEC) {
		target_exec(target);
		/* The thread that made the call takes the first one's place. */
		sleepers_add(target, comm->tid, true);
	}
}

static void take_mmap(const struct perf_mmap *record)
{
	struct target *target = target_find(record->pid);
	struct mapping like = {
		.start = record->address,
		.end = record->address + record->length,
		.offset = record->inode ? record->offset : 0,
		.dev = makedev(record->major, record->minor),
		.inode = record->inode,
	};

	if (target)
		target_map(target, &like, record->path);
}

static void take_record(const struct perf_header *header)
{
	const void *record = header;

	switch (header->type) {
	case PERF_RECORD_SAMPLE:
		take_sample(record);
		break;
	case PERF_RECORD_FORK:
		take_fork(record);
		break;
	case PERF_RECORD_EXIT:
		sleepers_remove(((const struct perf_task *)record)->tid);
		break;
	case PERF_RECORD_COMM:
		take_comm(record);
		break;
	case PERF_RECORD_MMAP2:
		take_mmap(record);
		break;
	case PERF_RECORD_LOST:
		tally_lose(((const struct perf_lost *)record)->count);
		targets_doubt();
		break;
	}
}

void running_drain(void)
{
	events_drain(take_record);
}
