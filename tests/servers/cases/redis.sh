# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC1091,SC2034,SC2154
# Redis answers GET, paced and then as fast as redis-benchmark can ask.
takes='20 70 full' worker=redis-server call=write calls_each=1

load()
{
	exec client 6379 "$1" finis <"$scratch/request"
}

served()
{
	redis-cli info stats | sed -n 's/^total_commands_processed:\([0-9]*\).*/\1/p'
}

flat_out()
{
	exec redis-benchmark -c 20 -t get -n 100000000 -q >/dev/null
}

start_server()
{
	start_redis --save ''
	await redis-cli -e set key finis
	printf 'GET key\r\n' >"$scratch/request"
}

provoke()
{
	. servers/load.sh
	start_server
	paced_takes 420
	[ "$cpus" != 1 ] || take full flat_out
}
