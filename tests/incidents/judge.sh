# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154
# What a case's judge() may call. It runs on the host, in the directory of the
# case's recordings, with the facts that provoke() noted as variables. Patterns
# are extended regular expressions. $work is an empty directory.

on_rhel6()
{
	[ "${release#2.6.32}" != "$release" ]
}

# Make the checks below look at the first finding of $work/report.json.
read_findings()
{
	jq -r -f "$top/tests/incidents/fields.jq" "$work/report.json" \
		>"$work/fields"
	rank=1
}

# report [TAKE [OPTION]...]: report on a recording, by default the take "main".
report()
{
	take=${1:-main}
	[ $# = 0 ] || shift
	echo "\$ taskwhy report $(realpath -s "$take.tw") $*"
	taskwhy report "$@" "$take.tw" >"$work/report.txt"
	if [ -n "${ktap_verbose:-}" ]; then
		cat "$work/report.txt"
	else
		sed '/^ *PID /,$d' "$work/report.txt"
	fi
	taskwhy report --json "$@" "$take.tw" >"$work/report.json"
	read_findings
}

# report_timed FRACTION [TAKE [OPTION]...]: likewise, as if syscalls=auto had timed
# calls for only that part of the window.
report_timed()
{
	zcat -f "${2:-main}.tw" |
		awk -v timed="$1" -f "$top/tests/incidents/untime.awk" >"$work/untimed.tw"
	shift $(($# > 1 ? 2 : 1))
	report "$work/untimed" "$@"
}

# compare ARGUMENT...: likewise for a comparison.
compare()
{
	echo "\$ taskwhy compare $*"
	taskwhy compare "$@" >"$work/report.txt"
	cat "$work/report.txt"
	[ "$(wc -L <"$work/report.txt")" -le 100 ] || fail "a line is too long"
	taskwhy compare --json "$@" >"$work/report.json"
	read_findings
}

# saved TAKE: likewise for JSON that was made in the guest.
saved()
{
	cp "$1.json" "$work/report.json"
	read_findings
	cat "$work/fields"
}

# part KEY: print that field of the finding; fields.jq lists the keys.
part()
{
	sed -n "s/^$rank $1 //p" "$work/fields"
}

# whole KEY: print a field of the report itself.
whole()
{
	sed -n "s/^0 $1 //p" "$work/fields"
}

# find_id ID: make the checks look at the finding with that id, wherever it is.
find_id()
{
	rank=$(sed -n "s/^\([0-9]*\) id $1\$/\1/p" "$work/fields" | head -n 1)
	[ -n "$rank" ] || fail "there is no finding $1"
}

# Make the checks look at the first observation.
first_observation()
{
	rank=o1
}

# has_patterns WHAT TEXT PATTERN...
has_patterns()
{
	what=$1 text=$2
	shift 2
	for pattern; do
		printf '%s\n' "$text" | grep -Eq -- "$pattern" ||
			fail "/$pattern/ is not in the $what: $text"
	done
}

# expect KEY PATTERN...: each is found in that field.
expect()
{
	key=$1
	shift
	has_patterns "$key" "$(part "$key")" "$@"
}

expect_id()
{
	expect id "^($1)\$"
}

# expect_victim COMM [PID]: this is the first of the victims.
expect_victim()
{
	has_patterns "first victim" "$(part victim | head -n 1)" "^$1 ${2:-[0-9]+}\$"
}

# expect_culprit COMM [PID]
expect_culprit()
{
	expect culprit "^$1 ${2:-[0-9]+}\$"
}

# expect_percent LOW HIGH: of the victims' working time.
expect_percent()
{
	between "$1" "$2" "$(part percent)"
}

# mentions PATTERN...: each is found in the summary or in the evidence.
mentions()
{
	has_patterns "summary or evidence" "$(part summary; part evidence)" "$@"
}

# omits PATTERN: it is nowhere in the finding.
omits()
{
	! grep "^$rank " "$work/fields" | grep -E -- "$1" || fail "the finding has /$1/"
}

# advises PATTERN...: each is found in the advice or in the command.
advises()
{
	has_patterns advice "$(part advice; part command)" "$@"
}

# figure SED-PATTERN: print what \1 first matches in the words, without commas.
figure()
{
	{ part summary; part evidence; } | sed -En "s|.*$1.*|\\1|p" | tr -d , |
		head -n 1
}

# between LOW HIGH ACTUAL
between()
{
	awk -v low="$1" -v high="$2" -v got="$3" \
		'BEGIN { exit !(got != "" && got >= low && got <= high) }' ||
		fail "'$3' is not from $1 to $2"
}

# within PERCENT ACTUAL TRUTH
within()
{
	awk -v p="$1" -v a="$2" -v t="$3" \
		'BEGIN { exit !(t > 0 && (a - t) ^ 2 <= (t * p / 100) ^ 2) }' ||
		fail "'$2' is not within $1% of $3"
}

# holds JQ-FILTER: on the whole report.
holds()
{
	json_holds "$work/report.json" "$1"
}

# expect_row PATTERN: a line of the report's text.
expect_row()
{
	grep -Eq -- "$1" "$work/report.txt" || fail "no line has /$1/"
}

# expect_nothing COMM...: there is no finding, though the module saw each of
# these processes.
expect_nothing()
{
	[ "$(whole source)" = module ] || fail "the module was not read"
	for comm in "${@:?which processes ran?}"; do
		has_patterns processes "$(whole process)" "^$comm\$"
	done
	expect_no_finding
}

expect_no_finding()
{
	[ "$(whole findings)" = 0 ] || fail "found: $(rank=1 part summary)"
}

# The finding's symptoms in its process are not findings themselves.
expect_only_one()
{
	[ "$(grep -c "^[0-9]* pid $(part pid)\$" "$work/fields")" = 1 ] ||
		fail "also found: $(rank=2 part summary)"
}

expect_verdict()
{
	has_patterns verdict "$(whole verdict)" "$@"
}

expect_alike()
{
	expect_verdict '^No real difference'
	expect_no_finding
}

# is_unlisted WORD: no rule knows it, so the case shows what happens to a
# problem that nobody foresaw.
is_unlisted()
{
	! grep -rlw -- "$1" "$top/userspace/findings" ||
		fail "a rule knows $1: give this case another mechanism"
}
