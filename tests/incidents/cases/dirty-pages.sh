# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# A writer outruns the disk, and is held back in write(). For the node, a lone
# writer may be only an observation, so this asks about the writer.
needs='slow-disk'

provoke()
{
	slow_disk
	setting /proc/sys/vm/dirty_ratio "$(cat /proc/sys/vm/dirty_ratio)"
	echo 65536 >/proc/sys/vm/dirty_bytes
	start job fileio flood /mnt/db/out.dat
	observe 3
}

judge()
{
	report main -p "$job"
	expect_id write-back
	expect_victim job "$job"
	expect_percent 80 100
	mentions pwrite64 '/mnt/db/out\.dat' 'dirty pages' balance_dirty_pages
}
