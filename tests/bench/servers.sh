# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC1090,SC1091,SC2034,SC2154,SC2317
# The guest's parts "servers" and "locks": those of tests/servers, flat out.
# A figure is the whole node's instructions for one request, the client's included.

ask_redis()
{
	./meter job redis-benchmark -c 20 -t get -n "$1" -q
}

# A batch task preempts nobody when it wakes, so the switches are the same in each run.
ask_redis_batch()
{
	chrt -b -p 0 "$(pidof redis-server)" >/dev/null
	ask_redis "$1"
	chrt -o -p 0 "$(pidof redis-server)" >/dev/null
}

# The select of "pgbench -S", on connections that have been open for a while. A new
# one takes a page fault for each shared buffer that it touches, so each first reads
# rows from both halves of every buffer. select_rows N METER...
select_rows()
{
	each=$(($1 / 4))
	shift
	"$@" pgbench -n -c 4 -t $each --random-seed 1 -D new=1 -f - 2>&1 <<-'EOF'
		\if :new
		SELECT sum((SELECT abalance FROM pgbench_accounts WHERE aid = step))
		FROM generate_series(1, 100000, 20) step;
		\set new 0
		\endif
		\set aid random(1, 100000)
		SELECT abalance FROM pgbench_accounts WHERE aid = :aid;
	EOF
}

ask_postgres()
{
	select_rows "$1" ./meter job
}

ask_nginx()
{
	./meter job ./meter clients 8000 "$1" '</html>' <"$scratch/request"
	: >"$scratch/nginx.log"
	: >"$scratch/backend.log"
}

# A request is one run of the compiler, and a build has four.
ask_build()
{
	./meter job sh -c "for _ in \$(seq $(($1 / 4))); do make -s -B -j 2 -C programs/project; done"
}

switches()
{
	sed -n 's/^ctxt //p' /proc/stat
}

# per_request WITH: a short run is taken off, which leaves out the client's start.
# PostgreSQL's start varies by more than the module adds, so it is never measured. Its
# chores of once a second fall into some runs, and only ever add: the least of three counts.
per_request()
{
	if [ "$server_name" = postgres ]; then
		all=$((2 * requests)) before=$(switches)
		least=$(for _ in 1 2 3; do select_rows $all ./meter amid $all | tail -n 1; done |
			sort -n | head -n 1)
		echo "server postgres $1 $least $((($(switches) - before) * 1000 / 3 / all))"
		return
	fi
	few=$((requests / 5))
	short=$("ask_$server_name" $few | tail -n 1)
	before=$(switches)
	long=$("ask_$server_name" "$requests" | tail -n 1)
	echo "server $server_name $1 $(((long - short) / (requests - few)))" \
	     "$((($(switches) - before) * 1000 / requests))"
}

# for_each_server COMMAND...: with $server_name and $requests set.
for_each_server()
{
	for server_name in $server_names; do
		case $server_name in
		redis*)		requests=40000 ;;
		postgres)	requests=2000 ;;
		nginx)		requests=1500 ;;
		build)		requests=20 ;;
		esac
		"$@"
	done
}

start_servers()
{
	[ -z "${scratch:-}" ] || return 0
	scratch=/tmp/servers server_names=${SERVERS:-redis redis_batch postgres nginx build}
	mkdir -m 1777 $scratch
	note() { :; }
	exec 3>&2
	fail() { { echo "$*"; cat "$scratch/log"; } >&3; exit 1; }
	. servers/load.sh
	for server_name in $server_names; do
		case $server_name in build | redis_batch) continue; esac
		. "servers/cases/$server_name.sh"
		start_server >$scratch/log 2>&1
	done
	# Its background work would fall into one measurement and not the next.
	case $server_names in *postgres*)
		psql -q -c 'alter system set autovacuum = off' -c 'select pg_reload_conf()' >/dev/null
	esac
	for_each_server warm_up
}

# The first run fills the caches.
warm_up()
{
	"ask_$server_name" $((requests / 5)) >/dev/null
}

part_servers()
{
	start_servers
	for_each_server per_request nothing
	for mode in 1 auto; do
		insmod taskwhy.ko syscalls=$mode
		for_each_server per_request syscalls=$mode
		rmmod taskwhy
	done
	case $server_names in *build*)
		insmod taskwhy.ko faults=0
		server_name=build requests=20
		per_request faults=0
		rmmod taskwhy
	esac
	if command -v syscount >/dev/null; then
		start_bpf "syscount -L" offcputime runqlat
		for_each_server per_request syscount+offcputime+runqlat
		stop_bpf
	else
		switch_ftrace 1
		for_each_server per_request ftrace
		switch_ftrace 0
	fi
}

count_locks()
{
	dmesg -c >/dev/null
	insmod locks.ko
	echo 1 >/sys/module/taskwhy/parameters/counting
	"ask_$server_name" "$requests" >/dev/null
	echo 0 >/sys/module/taskwhy/parameters/counting
	rmmod taskwhy
	dmesg | sed -n "s/.*taskwhy: lock /lock $server_name $requests /p"
}

part_locks()
{
	start_servers
	for_each_server count_locks
}
