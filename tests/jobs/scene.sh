# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# In a guest: play tests/workloads/scene.c while it is recorded and watched.
# With linger=0 the module folds a process long before the next snapshot.

play_scene()
{
	insmod taskwhy.ko linger=0
	mkdir -m 755 /tmp/programs
	cp workloads/scene /tmp/programs/brief
	cp workloads/scene /tmp/programs/steady
	mkfifo /tmp/gate /tmp/told
	# shellcheck disable=SC2086,SC2154
	workloads/scene /tmp/programs $roots </tmp/gate >/tmp/told &
	exec 3>/tmp/gate 4</tmp/told
	while read -r line <&4 && [ "$line" != ready ]; do
		echo "$line"
	done >out/truth
	first=$(sed -n 's/^pid first //p' out/truth)
	sleeper=$(sed -n 's/^pid sleeper //p' out/truth)

	watchers=''
	watch record -o out/fine.tw -i 1
	watch record -o out/coarse.tw -i 1h
	watch report -d 1h --json -o out/live-tree.json --tree "$first"
	watch report -d 1h --json -o out/live-cgroup.json --cgroup /slurm/uid_1000/job_10
	sleep 1
	echo >&3
	cat <&4 >>out/truth
	sleep 1
	# shellcheck disable=SC2086
	kill $watchers
	# shellcheck disable=SC2086
	wait $watchers
	cat /proc/taskwhy/origins >out/origins
	taskwhy stalls --json --cgroup /system.slice >out/live-stalls.json
	rmmod taskwhy

	taskwhy report -d 0.2 --json --cgroup /system.slice/nap.service >out/live-procfs.json
	kill "$sleeper"
}

watch()
{
	taskwhy "$@" 3>&- 4<&- &
	watchers="$watchers $!"
}
