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

# start_nginx NAME PORT DIRECTIVES
start_nginx()
{
	cat >"$scratch/$1.conf" <<-EOF
		daemon off;
		user nobody nobody;
		worker_processes $cpus;
		pid $1.pid;
		events {}
		http {
			access_log $1.log;
			client_body_temp_path temp;
			proxy_temp_path temp;
			fastcgi_temp_path temp;
			uwsgi_temp_path temp;
			scgi_temp_path temp;
			keepalive_requests 1000000;
			upstream backend { server 127.0.0.1:8001; keepalive 8; }
			server { listen 127.0.0.1:$2; location / { $3 } }
		}
	EOF
	"$1" -e stderr -p "$scratch/" -c "$1.conf" &
	await wget -O /dev/null "http://127.0.0.1:$2/index.html"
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
