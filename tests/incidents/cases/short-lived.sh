# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# A loop starts processes that each live for a few milliseconds.
needs='icount=2'

provoke()
{
	start app spawn 1 0 "$(named helper allocate)" 1
	observe 1
}

judge()
{
	report
	expect_id short-lived
	expect summary "app \($app\)" helper
	expect_only_one
	mentions 'forking them took the parent [1-9]'

	# No sample need fall in a fork.
	zcat -f main.tw | awk '/^\[/ { table = $0 } table != "[samples]" || !/ (clone|v?fork) /' >"$work/missed.tw"
	report_timed 0 "$work/missed"
	expect_id short-lived
	omits 'forking them'
}
