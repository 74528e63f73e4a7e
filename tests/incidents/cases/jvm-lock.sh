# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# A JVM's threads queue for a ReentrantLock, whose holder computes, or sleeps. In
# the control, idle pools are fed by a producer and by a schedule.
needs='java'

provoke()
{
	start_jvm -XX:+UseSerialGC Accounts idle
	sleep 0.3
	observe 2 control
	stop "$pid"
	rm "$scratch/output"
	start_jvm -XX:+UseSerialGC Accounts nap
	sleep 0.3
	observe 2 nap
	stop "$pid"
	rm "$scratch/output"
	start_jvm -XX:+UseSerialGC Accounts queue
	sleep 0.3
	observe 2
}

judge()
{
	report
	find_id lock
	expect_victim java "$java"
	expect summary '4 threads request-handler' 'queued for a lock, behind each of them in turn' 'busy on a CPU'
	within 20 "$(part ns)" 6000000000

	report nap
	expect_id lock
	expect summary 'probably queued for a lock' 'in Thread\.sleep'

	report control
	expect_nothing java
	holds 'all(.observations[]; .id != "lock")'
}
