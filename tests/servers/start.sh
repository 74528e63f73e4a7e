# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# Starting the real servers in a guest. PostgreSQL and Redis leave their pid in $server.

PATH=$PWD/programs/bin:$PATH

# A guest has no entropy, for which servers would wait.
ln -sf urandom /dev/random

# await COMMAND...: try it until it succeeds, for ten seconds.
await()
{
	tries=33
	until "$@" >/dev/null 2>&1; do
		[ $((tries -= 1)) -gt 0 ] || fail "in vain: $*"
		usleep 300000
	done
}

start_postgres()
{
	export PGHOST=127.0.0.1 PGUSER=postgres PGDATABASE=postgres
	# It looks for its own files where they were installed on the host.
	prefix=$(cat programs/prefix)
	mkdir -p "$prefix/lib" "$prefix/share/zoneinfo"
	cp -R programs/share "$prefix"
	chown -R alice programs/data
	chmod 700 programs/data
	su alice -c "exec $PWD/programs/bin/postgres -D $PWD/programs/data" &
	server=$!
	await psql -c 'select 1'
}

# start_nginx NAME PORT DIRECTIVES
start_nginx()
{
	cat >"$scratch/$1.conf" <<-EOF
		daemon off;
		user nobody nobody;
		worker_processes $(nproc);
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

# start_redis OPTION...
start_redis()
{
	redis-server --bind 127.0.0.1 --dir "$scratch" --loglevel warning "$@" &
	server=$!
	await redis-cli -e ping
}
