# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# nginx passes requests on to a backend that takes 500 ms. In the control it is quick.
needs='servers icount=1'

# talk TAKE MS
talk()
{
	start backend tiers web 8001 "$2"
	[ -e "$scratch/nginx.conf" ] ||
		start_nginx nginx 8000 'proxy_pass http://backend; proxy_http_version 1.1;
					proxy_set_header Connection "";'
	client 8000 12 '</html>' <"$scratch/request" &
	sleep 2
	observe 3 "$1"
	stop $! "$pid"
}

provoke()
{
	# shellcheck source=tests/servers/start.sh
	. incidents/start.sh
	printf 'GET / HTTP/1.1\r\nHost: guest\r\n\r\n' >"$scratch/request"
	talk control 0
	talk main 500
}

judge()
{
	report
	holds '.findings | length == 1'
	expect_victim client
	expect_culprit backend "$backend"
	expect chain '^client .*, nginx .*, backend '
	mentions '127\.0\.0\.1:8001'
	within 5 "$(figure 'replies that took ([0-9]+) ms')" 500

	report control
	expect_nothing client nginx backend
}
