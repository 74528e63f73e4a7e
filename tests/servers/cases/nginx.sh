# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC1091,SC2034,SC2154
# nginx passes requests on to a backend, which is a second nginx with a page of
# 4 KB. Each has a worker for each CPU, and an access log.
takes='20 70' worker=nginx call=writev calls_each=3

load()
{
	exec client 8000 "$1" '</html>' <"$scratch/request"
}

served()
{
	grep -c '" 200 ' "$scratch/nginx.log" || :
}

start_server()
{
	printf '<html>%4000s</html>\n' page >"$scratch/index.html"
	printf 'GET /index.html HTTP/1.1\r\nHost: guest\r\n\r\n' >"$scratch/request"
	ln -s nginx programs/bin/backend
	start_nginx backend 8001 "root $scratch;"
	start_nginx nginx 8000 'proxy_pass http://backend; proxy_http_version 1.1;
				proxy_set_header Connection "";'
	server=$!
}

provoke()
{
	. servers/load.sh
	start_server
	paced_takes 145
}
