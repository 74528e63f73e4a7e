# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# Alice waits for a lock that Bob holds. She must not learn what he does, nor which
# other file he waits for. Root may.
needs='icount=2 glibc'

provoke()
{
	: >"$scratch/lock"
	chmod 666 "$scratch/lock"
	: >"$scratch/private"
	chmod 666 "$scratch/private"
	start keeper contend flock "$scratch/private"
	background su bob -c "exec $(named other contend) cross $scratch/lock $scratch/private"
	note other "$pid"
	sleep 0.3
	background su alice -c "exec $(named job contend) flock $scratch/lock"
	note job "$pid"
	sleep 0.1
	observe 1.2 root
	user=alice
	observe 1.2
}

judge()
{
	report root -p "$job"
	expect chain "^job $job, other $other, keeper $keeper"
	mentions "$scratch/private"

	report
	expect_id lock
	expect_victim job "$job"
	mentions "$scratch/lock"
	advises "another user's process"
	! grep -E "private|keeper" "$work/report.json" || fail "she learnt what he waits for"
	! zcat -f main.tw | grep "$scratch/private" || fail "her recording has his file"
}
