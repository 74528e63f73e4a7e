# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# A client fetches replies of 256 KiB. Its receive buffer is too small for a segment;
# then, over a slow link, for the round trip; then the server's send buffer is.
# The first and the last slow only RHEL 6 down. Without tcp_diag only the start of
# /proc/net/tcp is read, which the sockets that other cases leave behind would fill.
needs='netem alone'

# talk TAKE PORT SEND_BUFFER RECEIVE_BUFFER
talk()
{
	start server transfer send "$2" "$3"
	server=$pid
	start app transfer fetch "$2" "$4"
	sleep 1
	record "$1" -d 2 -i 0.5
	stop "$pid" "$server"
}

provoke()
{
	! on_rhel6 || without_tcp_diag talk probe 7601 0 4096
	undo 'workloads/nfs link 0 0 0; ifconfig lo mtu 65536'
	ifconfig lo mtu 1500
	workloads/nfs link 10000 0 0
	talk main 7602 0 8192
	! on_rhel6 || talk send 7603 8192 0
	talk control 7604 0 0
}

judge()
{
	for take in main $(! on_rhel6 || echo probe); do
		report "$take"
		expect_id small-window
		expect_victim app
		expect_culprit app
		expect summary 'receive buffer of app'
		advises SO_RCVBUF
		holds '.findings | length == 1'
	done

	if on_rhel6; then
		report send
		expect_id small-window
		expect_culprit server
		advises SO_SNDBUF
	fi

	report control
	expect_nothing app server
}
