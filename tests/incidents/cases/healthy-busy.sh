# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# There is a CPU-bound job for each CPU.
needs='cpus=2 icount=2 memory=256'

provoke()
{
	taskset -p 1 $$ >/dev/null
	# QEMU leaves the second CPU without a turn for up to 100 ms, and a kernel thread
	# that is on it then seems to run that long. So few are, and the window is long.
	taskset -p 1 "$(pidof taskwhyd)" >/dev/null
	start_on 1 app1 compute 1
	start_on 0 app0 compute 1
	observe 6
}

judge()
{
	report
	expect_nothing app0 app1
	# The first shares its CPU with the recorder.
	holds '.processes[] | select(.comm | test("^app")).ledger_ns |
		.user + .runqueue > 5.4e9'
}
