# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC1091,SC2034,SC2154
# PostgreSQL serves pgbench over TCP: nine reads to one update, paced and then
# flat out. Its files are in memory, so no commit waits for a disk.
# An update has five statements, and each end sends once for each.
takes='20 70 full' worker=postgres call=sendto calls_each=2.8

bench()
{
	exec pgbench -n -c 8 -T 3600 -b select-only@9 -b simple-update@1 \
		--random-seed 1 "$@" >/dev/null
}

load()
{
	bench -R "$1"
}

served()
{
	psql -Atc 'select sum(xact_commit) from pg_stat_database'
}

start_server()
{
	start_postgres
}

provoke()
{
	. servers/load.sh
	start_server
	# Each connection starts a process, which first reads the catalogs.
	settle_us=1500000
	# So many processes cost the recorder nearly half of a shorter window.
	seconds=4
	note seconds $seconds
	paced_takes 85
	[ "$cpus" != 1 ] || take full bench
}
