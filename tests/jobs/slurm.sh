# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154
# In a guest: run jobs in cgroups as Slurm does, beside the service's recorder, and
# call the epilog when they and their cgroups are gone.

# run_job JOB USER COMMAND
run_job()
{
	cgroup=/slurm/uid_$(id -u "$2")/job_$1
	[ "$roots" != /cgroup ] || cgroup=/system.slice/slurmstepd.scope/job_$1
	root=${roots%% *}
	mkdir -p "$root$cgroup/step_batch"
	sh -c 'echo $$ >"$1/cgroup.procs"; exec su "$2" -c "$3"' job \
		"$root$cgroup/step_batch" "$2" "$3" >/dev/null
	rmdir "$root$cgroup/step_batch" "$root$cgroup"
}

# epilog NAME JOB [VARIABLE=VALUE]...: of a job of alice's.
epilog()
{
	name=$1 job=$2 status=0
	shift 2
	env -i SLURM_JOB_ID="$job" SLURM_JOB_UID=1000 SLURM_JOB_USER=alice \
		SLURMD_NODENAME=node7 "$@" /usr/bin/taskwhy-epilog 2>"out/$name.error" ||
		status=$?
	echo "$name $status" >>out/epilog-statuses
}

install_epilog()
{
	mkdir -p /var/tmp /etc/default /var/log/taskwhy
	sed 's|@BINDIR@|/usr/bin|; s|@LIBEXECDIR@|/usr/bin|; s|@CONFDIR@|/etc/default|' \
		taskwhy-epilog >/usr/bin/taskwhy-epilog
	chmod +x /usr/bin/taskwhy-epilog
	cp settings /etc/default/taskwhy
}

play_slurm()
{
	install_epilog
	insmod taskwhy.ko linger=0
	epilog no-service 7 SLURM_JOB_WORK_DIR=/tmp
	taskwhy record --compact -o /var/log/taskwhy/node.tw -i 30 &
	recorder=$!
	folder='/tmp/my runs'
	mkdir "$folder" "$folder/logs"
	cp workloads/compute /tmp/solver
	cp workloads/repeat /tmp/rival
	echo precious >/etc/precious
	ln -s /etc/precious "$folder/logs/slurm-7.node7.taskwhy"
	chown -R alice "$folder"
	sleep 1

	# Both jobs begin and end between two of the service's snapshots.
	start=$(date +%s)
	run_job 8 bob 'timeout 1 /tmp/rival 1 0 open /bobs/secret || :' &
	run_job 7 alice 'timeout 1 /tmp/solver 1 || :'
	wait $!

	epilog recent 7 SLURM_JOB_STDOUT=logs/%j.out SLURM_JOB_WORK_DIR="$folder" \
		SLURM_JOB_START_TIME="$start"
	cp "$folder/logs/slurm-7.node7.taskwhy" out/job.txt
	stat -c '%U %a %F' "$folder/logs/slurm-7.node7.taskwhy" >out/job.stat
	cp /etc/precious out/precious

	cat >/usr/bin/scontrol <<-EOF
		#!/bin/sh
		[ "\$*" = 'show job 7' ] || exit 1
		echo 'JobId=7 JobName=solve'
		echo '   StartTime=$(date -d "@$start" +%Y-%m-%dT%H:%M:%S) EndTime=Unknown'
		echo '   WorkDir=/tmp'
		echo '   StdOut=$folder/slurm-7.out'
	EOF
	chmod +x /usr/bin/scontrol
	epilog old 7
	cp "$folder/slurm-7.node7.taskwhy" out/old-job.txt

	epilog forbidden 7 SLURM_JOB_STDOUT=/etc/x SLURM_JOB_WORK_DIR=/ \
		SLURM_JOB_START_TIME="$start"
	epilog hostile 7 SLURM_JOB_WORK_DIR="$(printf '/a\nb\033c')" SLURM_JOB_START_TIME="$start"
	epilog absent 9 SLURM_JOB_WORK_DIR=/tmp SLURM_JOB_START_TIME="$start"
	find /etc /tmp /var/tmp -name '*.taskwhy*' -o -name 'taskwhy-epilog.*' | sort >out/left
	kill $recorder
	wait $recorder
	cp /var/log/taskwhy/node.tw out/node.tw
	rmmod taskwhy
}
