# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# Each child closes 20,000 descriptors, none of them open, before its exec. Then two
# at a time close so many that the window ends while they still have their parent's name.
needs='icount=2'

provoke()
{
	start app spawn 1 20002 "$(named helper allocate)" 1
	observe 1
	stop "$pid"
	background "$scratch/app" 2 150000 "$scratch/helper" 1
	sleep 0.6
	observe 1.2 long
}

judge()
{
	report
	expect_id close-sweep
	mentions "app \($app\)" EBADF '(1[89],...|20,000) per process'
	expect_only_one

	report long
	holds '[.findings[].id] == ["close-sweep"]'

	report_timed 0.2
	expect summary 'EBADF at least'
	mentions 'calls of close in the .* for which calls were timed'
	omits ' per process'
}
