# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# Requests pass through two proxies, which wait in epoll, to a slow server. In the
# control that server is quick. At last eight clients take turns, so that a proxy
# waits only briefly for each of many slow replies.

# chain TAKE PORT MS
chain()
{
	start db tiers serve $(($2 + 2)) "$3"
	start cache tiers relay $(($2 + 1)) $(($2 + 2))
	start web tiers relay "$2" $(($2 + 1))
	start app tiers ask "$2" 10
	sleep 1
	record "$1" -d 3 -i 1
	stop "$pid"
}

provoke()
{
	chain control 7520 0
	chain main 7530 430

	for _ in 1 2 3 4 5 6 7 8; do
		start tool tiers ask 7531 1
		usleep 50000
	done
	observe 2 crowd
}

judge()
{
	report
	expect_id blocked
	expect_victim app "$app"
	expect summary '^app '
	holds '.findings | length == 1'
	expect_culprit db
	holds '[.findings[0].chain[].comm] == ["app", "web", "cache", "db"]'
	mentions '127\.0\.0\.1:7531' '127\.0\.0\.1:7532'

	report crowd -p "$cache"
	expect_id blocked
	expect_culprit db
	within 20 "$(figure 'replies that took about ([0-9]+) ms')" 430

	report control
	expect_nothing app web cache
}
