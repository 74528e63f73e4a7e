# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# A program counts in a mapped file, as a JVM does, on a disk that a writer floods.
# In the control the file is in memory.
needs='slow-disk real-disk=32,iops=100,bps=4000000'

provoke()
{
	volume 0
	setting /proc/sys/vm/dirty_ratio "$(cat /proc/sys/vm/dirty_ratio)"
	echo 1048576 >/proc/sys/vm/dirty_bytes
	start agentd fileio flood /mnt/0/bulk.dat
	start spared fileio count "$scratch/counters"
	start appd fileio count /mnt/0/counters.dat
	sleep 1
	observe 5
	stop "$pid"
	observe 4 control
}

judge()
{
	report
	expect_id mapped-write
	expect_victim appd "$appd"
	expect_culprit agentd "$agentd"
	expect summary 'page faults on /mnt/0/counters\.dat' 'of the traffic on vda'
	advises 'Slow agentd down' tmpfs

	report control
	expect_nothing spared agentd
	first_observation
	expect_victim agentd "$agentd"
}
