# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# Each small record is synced, and waits for the journal's commit.
needs='slow-disk'

provoke()
{
	slow_disk
	start db fileio commit /mnt/db/log.dat
	observe 3
}

judge()
{
	report
	expect_id write-back
	expect_victim db "$db"
	expect_percent 90 100
	within 10 "$(part ns)" 3000000000
	mentions fsync '/mnt/db/log\.dat' journal "${fs:-ext4} on /dev/dm-0"
	[ "${fs:-}" = xfs ] || mentions jbd2

	report_timed 0.5
	mentions 'calls of fsync in the .* for which calls were timed$'
	omits 'calls of fsync.*asleep'
	holds '.findings[0].sampled_ns == 0'
}
