# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# Small files on NFS, a request at a time, with 0.4 ms of delay each way.
needs='nfs'

# Prints the time, and the requests that the server has counted.
served()
{
	awk 'NR == 1 { now = $1 } $1 == "rpc" { print now, $2 }' /proc/uptime /proc/net/rpc/nfsd
}

provoke()
{
	nfs_mount /mnt/home
	workloads/nfs link 400 0 0
	start job fileio small /mnt/home
	before=$(served)
	observe 1
	note rate "$(echo "$before $(served)" | awk '{ print int(($4 - $2) / ($3 - $1)) }')"
}

judge()
{
	report
	expect_id nfs
	expect_victim job "$job"
	expect_percent 90 100
	expect summary '/mnt/home \(127\.0\.0\.1:/tmp/export\)' 'latency, .* not bandwidth'
	mentions 'open [4-7][0-9]%' 'close [12][0-9]%' 'unlink [12][0-9]%' \
		/mnt/home/part- 'CREATE [0-9]+/s at [0-9]+ us' '1\.0 at a time'
	within 15 "$(figure 'latency, ([0-9]+) us')" 800
	within 10 "$(figure 'made ([0-9,]+) requests')" "$rate"
}
