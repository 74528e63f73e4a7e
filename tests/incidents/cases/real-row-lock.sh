# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# All of pgbench's clients queue in PostgreSQL for a row that an idle transaction has
# locked. The control is from before that.
needs='servers icount=1'

provoke()
{
	# shellcheck source=tests/servers/start.sh
	. incidents/start.sh
	start_postgres
	pgbench -n -c 4 -R 40 -T 3600 >/dev/null &
	sleep 1.5
	observe 2 control
	{
		echo 'begin; update pgbench_branches set bbalance = 0;'
		sleep 3600
	} | psql &
	sleep 3
	observe 3
}

judge()
{
	report
	holds '.findings | length == 1'
	expect_victim pgbench
	expect summary '127\.0\.0\.1:5432' 'no reply' 'postgres .* read the requests? and not answered'
	mentions 'meanwhile .*postgres .* waited .* in epoll_'
	report_timed 0
	omits 'TCP resent nothing'

	report control
	expect_nothing pgbench postgres
}
