# SPDX-License-Identifier: GPL-2.0
# Turn the guest's measurements into tables, and judge them against the limits.

function judge(what, value, limit, unit)
{
	verdicts = verdicts sprintf("  %-4s %-44s %10.6g%s (at most %.6g)\n",
		value <= limit ? "ok" : "OVER", what, value, unit, limit)
	if (value > limit)
		over = 1
}

function heading(part, text)
{
	if (!seen[part]++)
		print "\n" text
}

$1 == "events" && $2 == "nothing" {
	heading($1, sprintf("  %-32s %8s %8s %8s %8s", "instructions per", "call",
			    "pipe hop", "fault", "sleep"))
	printf "  %-32s %8d %8d %8d %8d\n", "the work itself", $3, $4, $5, $6
	for (i = 3; i <= 6; i++)
		base[i] = $i
	next
}

$1 == "events" {
	printf "  %-32s %8d %8d %8d %8d\n", "+ " $2, $3 - base[3],
	       $4 - base[4], $5 - base[5], $6 - base[6]
	call[$2] = $3 - base[3]
	hop[$2] = $4 - base[4]
	fault[$2] = $5 - base[5]
}

$1 == "job" {
	heading($1, sprintf("  %-12s %-8s %14s %14s %14s", "job", "with", "least",
			    "median", "most"))
	printf "  %-12s %-8s %14.0f %14.0f %14.0f\n", $2, $3, $4, $5, $6
	if ($3 == "nothing")
		alone = $5
	else
		judge("share of " $2, int(10000 * ($5 / alone - 1)) / 100, 2, "%")
}

$1 == "scale" {
	heading($1, sprintf("  %-8s %8s %8s %8s %12s %14s", "threads", "call",
			    "pipe hop", "fault", "module bytes", "report"))
	printf "  %-8d %8d %8d %8d %12.0f %14.0f\n", $2, $3, $4, $5, $7, $8
	for (i = 3; i <= 8; i++)
		scale[$2, i] = $i
}

$1 == "stretch" {
	heading($1, "  longest stretches with interrupts off, in instructions")
	printf "  %-32s %8d\n", $2, $3
}

END {
	peers = "syscount+offcputime+runqlat"
	if ("taskwhy" in call) {
		if ("syscount" in call || release ~ /^2\.6/) {
			judge("per call", call["taskwhy"],
			      "syscount" in call ? call["syscount"] / 5 : 450)
			judge("per pipe hop", hop["taskwhy"],
			      peers in hop ? hop[peers] / 6 : 2000)
		}
		judge("per minor fault", fault["taskwhy"], 1200)
		judge("per call with syscalls=0", call["syscalls=0"], 0)
	}
	if ((30000, 3) in scale) {
		split("call,pipe hop,fault", names, ",")
		for (i = 3; i <= 5; i++)
			judge(names[i - 2] " at 30,000 threads against 3,000",
			      int(100 * (scale[30000, i] / scale[3000, i] - 1)), 10, "%")
		judge("bytes a thread", int((scale[30000, 7] - scale[1, 7]) / 30000), 3072)
		judge("MiB on an idle node", int(scale[1, 7] / 104858) / 10, 16)
		judge("billions for a report at 30,000 threads",
		      int(scale[30000, 8] / 1e7) / 100, 3)
	}
	printf "\n%s", verdicts
	exit over
}
