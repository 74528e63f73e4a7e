# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# An event loop wakes every 10 ms for its timers while it waits for a slow server,
# or for one that never answers. In the control the server is quick.

# talk TAKE PORT MS [OPTION]
talk()
{
	start server tiers serve "$2" "$3" "${4:-}"
	start app tiers ask "$2" 20 ticks
	sleep 1.5
	observe 3 "$1"
	stop "$pid"
}

provoke()
{
	talk main 7620 300
	talk stall 7621 0 stall
	talk control 7622 0
}

judge()
{
	report
	expect_victim app
	expect_culprit server
	within 10 "$(part ns)" 2812000000
	within 15 "$(figure 'replies that took ([0-9]+) ms')" 300

	report stall
	expect_victim app
	expect summary '127\.0\.0\.1:7621' 'no reply'

	report control
	expect_nothing app server
}
