# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# A pool is woken whole for each small job.
needs='icount=2'

provoke()
{
	start app herd 32
	observe 1
}

judge()
{
	report
	expect_id futex-storm
	expect_victim app "$app"
	mentions futex '33 threads'
	expect_only_one

	report_timed 0
	expect_id futex-storm
	mentions '100% of the .* is estimated from samples'
	omits 'calls of futex'
	holds '.findings[0] | .sampled_ns == .ns'
}
