# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# Redis forks to save 160 MB, again and again, and its clients then write to pages that
# it shares with the child. In the control it does not save.
needs='servers icount=1 memory=1280'

provoke()
{
	# shellcheck source=tests/servers/start.sh
	. incidents/start.sh
	setting /proc/sys/vm/overcommit_memory 1
	start_redis --save '' --rdbcompression no --rdbchecksum no \
		--rdb-save-incremental-fsync no
	note redis "$server"
	redis-cli eval "for i = 0, 19999 do
		redis.call('setrange', string.format('key:%012d', i), 8000, 'x') end" 0
	redis-cli eval "for i = 0, 19999 do
		redis.call('setrange', string.format('key:%012d', i), 0, 'x') end" 0
	printf 'EVAL "for i = 1, 20 do redis.call(\047setrange\047, string.format(\047key:%%012d\047, math.random(19999)), 0, 1) end return \047finis\047" 0\r\n' \
		>"$scratch/request"
	client 6379 300 finis <"$scratch/request" &
	sleep 0.5
	observe 1 control
	redis-cli -r -1 -i 0.1 bgsave >/dev/null 2>&1 &
	sleep 0.5
	observe 2
}

judge()
{
	report
	expect_id copy-on-write
	expect_victim redis-server "$redis"
	mentions fork

	report control
	expect_nothing redis-server client
}
