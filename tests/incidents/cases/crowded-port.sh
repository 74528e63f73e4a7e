# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# Each datagram for a port is compared with the thousands of sockets that a server has
# there. In the control the server has one.
needs='icount=2 costly'

provoke()
{
	start server sessions serve 7700 0
	server=$pid
	start app sessions ask 7700
	observe 1 control
	stop "$pid" "$server"
	start server sessions serve 7700 4000
	start app sessions ask 7700
	sleep 1
	observe 1.5
}

judge()
{
	report
	expect_id socket-search
	expect_victim app "$app"
	expect_culprit server "$server"
	expect summary 'port 7700 has (4,001|at least)'
	holds '.findings | length == 1'

	report control
	expect_nothing app server
}
