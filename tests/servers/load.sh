# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# What a case's provoke() may call in the guest, besides tests/incidents/lib.sh.
# The case defines "load RATE", which replaces its shell with a client that makes
# so many requests a second, and "served", which prints the server's own count.

seconds=2
settle_us=300000
cpus=$(nproc)
note seconds $seconds

# shellcheck source=tests/servers/start.sh
. servers/start.sh

# Set $busy and $total to the node's CPU time, in hundredths of a second.
read_stat()
{
	read -r _ usr nice sys idle iowait irq softirq _ </proc/stat
	busy=$((usr + nice + sys + irq + softirq))
	total=$((busy + idle + iowait))
}

# find_rate PERCENT: correct $rate until it keeps the CPUs about that busy. The
# load is not in proportion to the rate, so two tries that enclose it are halved.
# CPUs that take turns can be saturated while they seem to have time left, so a
# rate that the server falls behind is too high, whatever the load.
find_rate()
{
	low=0 high=0
	for _ in $(seq 12); do
		before=$(served)
		load "$rate" &
		usleep $settle_us
		read_stat
		busy_before=$busy total_before=$total
		sleep 1
		read_stat
		stop $!
		got=$((100 * (busy - busy_before) / (total - total_before)))
		echo "$rate requests a second keep the CPUs $got% busy"
		answered=$(($(served) - before))
		if [ $answered -lt "$rate" ] && [ $answered -gt 100 ]; then
			high=$rate rate=$((answered * 2 / 3))
			continue
		fi
		if [ $got -lt "$1" ]; then low=$rate; else high=$rate; fi
		# Near saturation, a correction of so little would overshoot.
		[ $(((got - $1) * (got - $1))) -gt 9 ] || return 0
		rate=$((rate * $1 / (got > 0 ? got : 1) + 1))
		[ $(((got - $1) * (got - $1))) -gt 25 ] || return 0
		[ $((low * high)) = 0 ] || rate=$(((low + high) / 2))
	done
	fail "no rate gives $1%"
}

# take NAME CLIENT...: record the node under that client's load. With no $server,
# the client stands for it.
take()
{
	name=$1
	shift
	before=$(served)
	"$@" &
	client=$!
	usleep $settle_us
	observe $seconds "$name"
	kill -0 $client || fail "the client has ended"
	stop $client
	usleep 200000
	note "served_$name" $(($(served) - before))
	note "server_$name" "${server:-$client}"
}

# paced_takes RATE: record at each load. RATE is a guess at 20% of one CPU.
paced_takes()
{
	rate=$(($1 * cpus))
	for percent in 20 70; do
		find_rate $percent
		note "rate_$percent" "$rate"
		# The rows of the tries would make a reading last most of the window.
		rmmod taskwhy
		insmod taskwhy.ko
		take $percent load "$rate"
		rate=$((rate * 4))
	done
}
