# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# A program's mapped file no longer fits in the cache, as most of the memory is in what
# no list of processes shows. In the control that memory is free.
needs='slow-disk memory=384 costly alone'

# All the free memory but 60 MiB, in MiB.
bulk()
{
	echo 3 >/proc/sys/vm/drop_caches
	awk '$1 == "MemFree:" { print int($2 / 1024) - 60 }' /proc/meminfo
}

# squeeze TAKE: a small process takes what is left.
squeeze()
{
	start rest occupy 14
	rest=$pid
	start app fileio browse /mnt/db/index.dat
	note "app_$1" "$pid"
	sleep 8
	observe 2 "$1"
	stop "$pid" "$rest"
}

provoke()
{
	slow_disk
	dd if=/dev/zero of=/mnt/db/index.dat bs=1M count=22 conv=fsync 2>/dev/null

	echo $(($(bulk) / 2)) >/proc/sys/vm/nr_hugepages
	squeeze huge
	echo 0 >/proc/sys/vm/nr_hugepages

	mkdir /mnt/shm
	mount -t tmpfs -o size=100% none /mnt/shm
	dd if=/dev/zero of=/mnt/shm/old bs=1M count="$(bulk)" 2>/dev/null
	squeeze tmpfs
	umount /mnt/shm

	start other hoard tables "$(bulk)"
	other=$pid
	squeeze tables
	stop "$other"

	echo 1000000000 >/proc/sys/kernel/msgmnb
	start other hoard slab "$(bulk)"
	stop "$pid"
	squeeze slab
	ipcrm -q "$(awk 'NR == 2 { print $2 }' /proc/sysvipc/msg)"

	cat /mnt/db/index.dat >/dev/null
	start app fileio browse /mnt/db/index.dat
	observe 2 control
}

# blames TAKE PID WHAT CURE
blames()
{
	report "$1"
	expect_id major-faults
	expect_victim app "$2"
	expect summary "of the node's memory is in $3"
	advises "$4"
	holds '.findings | length == 1 and .[0].culprit.kind != "task"'
}

judge()
{
	blames huge "$app_huge" 'reserved huge pages' 'vm\.nr_hugepages=0$'
	blames tmpfs "$app_tmpfs" tmpfs 'df -t tmpfs'
	blames tables "$app_tables" 'page tables' 'fewer processes'
	blames slab "$app_slab" 'kernel objects' slabtop

	report control
	expect_nothing app
}
