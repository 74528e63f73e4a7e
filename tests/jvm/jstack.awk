# SPDX-License-Identifier: GPL-2.0
# Turn jstack's output into the lines that "reader" prints. Who is behind whom,
# Scenes.java says in its threads' names.

function number(hex,	i, value) {
	for (i = 3; i <= length(hex); i++)
		value = 16 * value + index("0123456789abcdef", substr(hex, i, 1)) - 1
	return value
}

function flush() {
	if (frames != "")
		print tid "|" name "|" (holder == "" ? "" : lock) "|" holder "|" frames
	frames = lock = ""
}

/^"/ {
	flush()
	name = holder = substr($0, 2, index($0, "\" ") - 2)
	if (!sub(/.* behind /, "", holder))
		holder = ""
	match($0, /nid=0x[0-9a-f]+/)
	tid = number(substr($0, RSTART + 4, RLENGTH - 4))
}

# A lambda's class has a number after a slash, which differs in each run.
$1 == "at" {
	sub(/\(.*/, "", $2)
	sub(/\/[0-9a-fx]+/, "", $2)
	frames = frames " " $2
}

/- (waiting|parking) .*\(a / {
	lock = $NF
	sub(/(\$[A-Za-z]*Sync)?\)$/, "", lock)
	if (/java.lang.Class for/)
		lock = lock ".class"
}

END { flush() }
