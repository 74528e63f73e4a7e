# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# SQLite sleeps and retries while another process has a transaction open. In the
# control that one has committed.
needs='servers icount=1'

provoke()
{
	# shellcheck source=tests/servers/start.sh
	. incidents/start.sh
	sqlite3 "$scratch/db" 'create table t(a)'
	cp programs/bin/sqlite3 programs/bin/keeper
	mkfifo "$scratch/keeper" "$scratch/writer"
	keeper "$scratch/db" <"$scratch/keeper" &
	note keeper $!
	sqlite3 -cmd '.timeout 600000' "$scratch/db" <"$scratch/writer" &
	note writer $!
	exec 4>"$scratch/keeper" 5>"$scratch/writer"
	echo 'begin exclusive;' >&4
	sleep 0.5
	while echo 'insert into t values(1);' >&5; do usleep 200000; done &
	sleep 0.5
	observe 2
	echo 'commit;' >&4
	sleep 1
	observe 2 control
}

judge()
{
	report
	expect_id lock
	expect_victim sqlite3 "$writer"
	expect_culprit keeper "$keeper"
	expect summary "$scratch/db" 'between tries'

	report control
	expect_nothing sqlite3 keeper
}
