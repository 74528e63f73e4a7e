# SPDX-License-Identifier: GPL-2.0

obj-m := taskwhy.o

taskwhy-y := $(addprefix kmod/, main.o params.o compat/tracepoints.o \
	compat/cgroups.o compat/paths.o compat/unwind.o \
	core/deaths.o probes/signals.o tables/deaths.o \
	core/mutexes.o tables/wakers.o \
	core/mode.o core/ring.o core/untimed.o core/walk_path.o tables/timing.o \
	compat/cgroup_paths.o core/origin.o tables/origins.o \
	$(addprefix core/, adopt.o blame.o calls.o clock.o copy_args.o \
		cpu.o cursor.o details.o disks.o faults.o fold.o groups.o identity.o \
		index.o irq.o kick.o ledger.o lifecycle.o overflow.o pool.o \
		quiet.o quota.o requests.o retag.o rows.o sample.o stack.o stalls.o \
		state.o switch.o syscall.o tags.o target.o tick.o tree.o view.o \
		view_rows.o view_waiting.o waits.o wakeup.o worker.o) \
	$(addprefix probes/, block.o counters.o faults.o irq.o sampler.o sched.o \
		softirq.o syscalls.o) \
	$(addprefix tables/, access.o budget.o details.o files.o format.o \
		ledger.o reader.o rows.o run.o status.o waits.o))

ccflags-y := -I$(src)/kmod -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
ccflags-y += -DTW_VERSION='"$(shell cat $(src)/VERSION)"'
ccflags-y += -Wframe-larger-than=1024

# Nothing here is worth tracing, and each function's hook costs an instruction.
KBUILD_CFLAGS := $(filter-out -pg $(CC_FLAGS_FTRACE),$(KBUILD_CFLAGS))

include $(src)/kmod/compat/Kbuild.include
