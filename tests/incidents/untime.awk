# SPDX-License-Identifier: GPL-2.0
# Rewrite a plain recording as if syscalls=auto had timed calls for only the
# fraction "timed" of each moment, and sampled them for the rest.

function scale(name, factor)
{
	if (name in column)
		$column[name] = sprintf("%.0f", $column[name] * factor)
}

/^\[.*\]$/ { table = $0; row = 0; print; next }
!row++ {
	split("", column)
	for (i = 1; i <= NF; i++)
		column[$i] = i
	print
	next
}
table == "[status]" && $1 ~ /^(syscalls_mode|since_load_ns|untimed_ns)$/ { next }
table == "[status]" && $1 == "now_ns" {
	printf "syscalls_mode auto\nsince_load_ns %s\nuntimed_ns %.0f\n", $2, $2 * (1 - timed)
}
table == "[syscalls]" {
	whole = $0
	for (name in column)
		if (name !~ /^(serial|abi|cpu_ns)$/)
			$column[name] = name == "call" ? "untimed" : 0
	scale("cpu_ns", 1 - timed)
	print
	$0 = whole
	scale("count", timed)
	scale("errors", timed)
	scale("bytes", timed)
	scale("cpu_ns", timed)
}
table == "[errors]" { scale("count", timed) }
table == "[samples]" && $column["state"] == "syscall" { $column["state"] = "untimed" }
1
