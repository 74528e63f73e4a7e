# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# One task sleeps while it holds a lock that another needs. In the controls it
# sleeps after the release, or only hands out work through a semaphore.
needs='icount=2 glibc'

# take NAME ARGUMENT...
take()
{
	label=$1
	shift
	background setsid "$(named app queueing)" "$@"
	sleep 0.3
	record "$label" -d 1.5 -i 0.5
	kill -KILL -"$pid"
	sleep 0.1
}

provoke()
{
	for lock in mutex semaphore flock; do
		take "$lock" nap "$lock" inside
	done
	take control nap mutex outside
	take feed feed
}

judge()
{
	report mutex
	expect_id lock
	expect summary 'held while its holder is in .*nanosleep|held by thread keeper .* in .*nanosleep'
	holds '.findings[0].culprit.name | test("thread keeper")'

	for lock in semaphore flock; do
		report "$lock"
		expect_id lock
		expect_victim worker
		expect_culprit keeper
		expect summary 'held by keeper .* in .*nanosleep'
		advises 'release the lock before it sleeps'
	done

	report control
	expect_nothing app
	report feed
	expect_nothing app worker
}
