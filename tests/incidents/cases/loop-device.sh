# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# A program computes, while a loop device's thread takes the CPU to copy what another
# reads, and then what one writes through the page cache. In the control it is alone.
needs='icount=2 disk costly'

provoke()
{
	mount_disk
	dd if=/dev/zero of=/mnt/input.dat bs=1M count=4 conv=fsync 2>/dev/null
	start app compute 1
	observe 1 control
	start reader fileio stream /mnt/input.dat
	observe 1.5
	stop "$pid"
	setting /proc/sys/vm/dirty_ratio "$(cat /proc/sys/vm/dirty_ratio)"
	echo 2097152 >/proc/sys/vm/dirty_bytes
	start writer fileio flood /mnt/output.dat
	sleep 0.5
	observe 1.5 buffered
}

judge()
{
	report
	expect_id preempted
	expect_victim app "$app"
	expect_culprit reader "$reader"
	mentions 'loop device'
	holds '.findings | length == 1'

	report buffered
	find_id preempted
	expect_victim app "$app"
	expect_culprit writer "$writer"

	report control
	expect_nothing app
}
