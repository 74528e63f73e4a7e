# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154
# Cases for an installed SysV script, with its settings in /etc/sysconfig.

service=/etc/init.d/taskwhy
recording=/var/log/taskwhy/node.tw
# shellcheck disable=SC2034
sysv_cases='service_is_off service_records_and_rotates service_refuses_bad_settings
	service_is_found_by_the_commands service_takes_the_doctors_cure service_outlives_its_recorder
	service_survives_a_crash service_leaves_a_module_loaded_by_hand
	service_replaces_that_of_1_0 service_leaves_a_cgroup_without_real_time'

# What a RHEL node has and a guest lacks. The reporter must come from the test.
furnish()
{
	rm /usr/bin/taskwhy
	mkdir -p /etc/rc.d/init.d /etc/sysconfig /var/lock/subsys /var/log \
		/var/tmp "/lib/modules/$(uname -r)"
	ln -s rc.d/init.d /etc/init.d
	cp /test/packaging/guest/service /bin
}

# Add lines to the settings until the case ends.
with_settings()
{
	cp -p /etc/sysconfig/taskwhy settings
	trap 'cp -p settings /etc/sysconfig/taskwhy' EXIT
	printf %b "$1" >>/etc/sysconfig/taskwhy
}

service_is_off()
{
	is_unloaded
	exits 3 $service status
	exits 0 $service condrestart
	is_unloaded
	exits 4 su alice -c "$service start"
	exits 2 $service frob
	exits 3 $service reload
}

service_records_and_rotates()
{
	with_settings 'MODULE_OPTIONS="faults=0 proc=0"\r\nINTERVAL=0.1\r\nMAX_SIZE=600K\r\n'
	exits 0 $service start
	[ -s $recording ]
	[ -e /var/lock/subsys/taskwhy ]
	has /sys/module/taskwhy/parameters/faults N
	exits 0 $service start
	has stdout "already running"
	exits 0 su alice -c "$service status"
	until [ -e $recording.old2 ]; do
		exits 0 $service status
		sleep 1
	done
	exits 0 $service stop
	is_unloaded
	is_gone /var/lock/subsys/taskwhy
	exits 3 $service status
	exits 0 taskwhy report --json $recording
	has stdout '"source": *"module"'
	rm $recording*
}

service_is_found_by_the_commands()
{
	exits 1 taskwhy history
	has stderr "the service has made none"
	with_settings 'RECORDING="/var/tmp/my night.tw" # here\r\nINTERVAL=5\r\nFINE_INTERVAL=1\r\n'
	exits 0 $service start
	sleep 11
	exits 0 taskwhy doctor
	has stdout "^ok +The service \\(pid $(cat /var/run/taskwhy-recorder.pid)\\) is recording"
	has stdout "^ok +/var/tmp/my night.tw reaches back 1[12] s"
	exits 0 su alice -c "$(command -v taskwhy) doctor"
	has stdout "The service .* is recording; root can see"

	sleep 100 &
	kill -STOP $!
	sleep 6
	kill -CONT $!
	sleep 6
	kill $!
	exits 0 taskwhy report --json --from "$(date -d "@$(($(date +%s) - 14))" +%T)"
	has stdout '"summary": *"sleep .* stopped'
	exits 0 $service stop
	exits 0 taskwhy history
	has stdout ": 1 episode$"
	has stdout "report +taskwhy report --from '[^']*' --to '[^']*'$"
	exits 1 taskwhy doctor
	has stdout "^note +Nothing is recording"
	has stdout "^note +/var/tmp/my night.tw reaches back"
	zcat "/var/tmp/my night.tw" | grep -qx "taskwhy recording 2 rotating"
	rm "/var/tmp/my night.tw"
}

service_refuses_bad_settings()
{
	with_settings 'INTERVAL=soon\n'
	exits 1 $service start
	has stderr "not 'soon'"
	is_unloaded
	echo MODULE_OPTIONS=sample_hz=5000 >>/etc/sysconfig/taskwhy
	exits 1 $service start
	has stderr "cannot load the module"
	exits 3 $service status
}

service_takes_the_doctors_cure()
{
	with_settings 'MODULE_OPTIONS="faults=0 max_threads=64"\n'
	exits 0 $service start
	crowd
	exits 1 taskwhy doctor
	has stdout "service taskwhy restart"
	apply_fix
	exits 0 $service restart
	has /sys/module/taskwhy/parameters/max_threads '^256$'
	has /sys/module/taskwhy/parameters/faults N
	exits 0 $service stop
	rm $recording*
}

service_outlives_its_recorder()
{
	exits 0 $service start
	grep load_id /proc/taskwhy/status >load
	for signal in KILL TERM; do
		pid=$(cat /var/run/taskwhy-recorder.pid)
		kill -$signal "$pid"
		sleep 12
		exits 0 $service status
		lacks /var/run/taskwhy-recorder.pid "^$pid$"
		is_running "$(cat /var/run/taskwhy-recorder.pid)" taskwhy
	done
	has /proc/taskwhy/status "^$(cat load)$"
	has /var/log/taskwhy/errors "ended with status 137"
	exits 0 $service stop
	is_unloaded
	rm $recording* /var/log/taskwhy/errors
}

service_leaves_a_module_loaded_by_hand()
{
	modprobe taskwhy max_threads=64
	exits 0 $service start
	crowd
	exits 1 taskwhy doctor
	has stdout "fix +rmmod taskwhy && .*modprobe taskwhy max_threads=256$"
	exits 0 $service stop
	is_loaded
	rmmod taskwhy

	# The same holds for one that replaces the service's own.
	exits 0 $service start
	rmmod taskwhy
	modprobe taskwhy
	exits 0 $service stop
	is_loaded
	rmmod taskwhy
	rm -f $recording* /var/log/taskwhy/errors
}

# After an upgrade, the pid file names a recorder that the old script started.
service_replaces_that_of_1_0()
{
	modprobe taskwhy
	grep load_id /proc/taskwhy/status >load
	"$(command -v taskwhy)" record -o $recording &
	echo $! >/var/run/taskwhy.pid
	await test -s $recording
	exits 0 $service condrestart
	wait $!
	lacks /proc/taskwhy/status "^$(cat load)$"
	exits 0 $service stop
	is_unloaded
	rm $recording*
}

# A new cgroup has no real-time budget, like those of RHEL 7's systemd.
service_leaves_a_cgroup_without_real_time()
{
	mkdir cpu
	mount -t cgroup -o cpu none cpu
	mkdir cpu/service
	exits 0 sh -c "echo \$\$ >cpu/service/tasks; $service start"
	has cpu/tasks "^$(cat /var/run/taskwhy-recorder.pid)$"
	exits 0 $service stop
	rmdir cpu/service
	umount cpu
	rm $recording*
}

service_survives_a_crash()
{
	exits 0 $service start
	recorder=$(cat /var/run/taskwhy-recorder.pid)
	pid=$(cat /var/run/taskwhy.pid)
	kill -9 "$pid"
	await test ! -e "/proc/$pid"
	exits 1 $service status
	has stdout "has died"

	# The pid has gone to another process, which must be left alone.
	sleep 1000 &
	echo $! >/var/run/taskwhy.pid
	exits 0 $service stop
	has /proc/$!/stat '\) [RS] '
	kill $!
	lacks "/proc/$recorder/cmdline" record
	is_unloaded
	rm $recording*
}
