// SPDX-License-Identifier: GPL-2.0
#include "collect/cmdline.h"

#define LOWER	"abcdefghijklmnopqrstuvwxyz"
#define UPPER	"ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS	"0123456789"

/* Whether the @length bytes at @word are in @list, whose words each end in a space. */
static bool is_among(const char *list, const char *word, size_t length)
{
	for (; *list; list = strchr(list, ' ') + 1)
		if (strcspn(list, " ") == length && !strncmp(list, word, length))
			return true;
	return false;
}

static const char *next_word(const char *word)
{
	word += strcspn(word, " ");
	return word + strspn(word, " ");
}

/* The length of the host in a client's "10.0.0.7(40312)" or "[local]"; else 0. */
static size_t host_length(const char *word)
{
	size_t length = strcspn(word, " (");

	if (starts_with(word, "[local]"))
		return strlen("[local]");
	if (word[length] != '(' || word[length + 1 + strspn(word + length + 1, DIGITS)] != ')')
		return 0;
	return length;
}

/*
 * "postgres: [CLUSTER: ]USER DATABASE HOST ACTIVITY" for a client's backend, and
 * "postgres: [CLUSTER: ]ROLE[ process][ ACTIVITY]" for the others.
 */
static void postgres_title(struct strbuf *out, const char *line, size_t size __maybe_unused)
{
	static const char ends[] = "process last archiving failed recovering waiting "
		"streaming restarting performing for idle shutdown end-of-recovery ";
	const char *title = line + strlen("postgres: "), *word, *end;

	if (!starts_with(line, "postgres: "))
		return;
	for (word = title; *word; word = next_word(word)) {
		if (host_length(word)) {
			strbuf_add(out, title, word + host_length(word) - title);
			return;
		}
	}
	end = title;
	word = title[strcspn(title, " :")] == ':' ? next_word(title) : title;
	for (; *word; word = next_word(word)) {
		size_t length = strcspn(word, " ");

		if (strspn(word, LOWER) != length || is_among(ends, word, length))
			break;
		end = word + length;
	}
	strbuf_add(out, title, end - title);
}

/* "nginx: worker process is shutting down"; the master's arguments follow likewise. */
static void nginx_title(struct strbuf *out, const char *line, size_t size __maybe_unused)
{
	const char *title = line + strlen("nginx: ");
	const char *end = starts_with(line, "nginx: ") ? strstr(title, " process") : NULL;

	if (end && strspn(title, LOWER " ") >= (size_t)(end - title))
		strbuf_add(out, title, end - title);
}

static void add_class(struct strbuf *out, const char *name)
{
	if (!name[strspn(name, LOWER UPPER DIGITS "_$./")])
		strbuf_puts(out, name);
}

/*
 * The main class, module or jar is the first argument that is neither an option
 * nor its value; all after it is the program's. Where that cannot be told, as
 * after a file of arguments or an unknown option, there is no title.
 */
static void java_title(struct strbuf *out, const char *line, size_t size)
{
	static const char with_value[] = "-cp -classpath --class-path -p --module-path "
		"--upgrade-module-path --add-modules --limit-modules --add-exports --add-opens "
		"--add-reads --patch-module --enable-native-access --source ";
	static const char plain[] = "--enable-preview --show-version --show-module-resolution ";
	const char *end = line + size, *word = line;
	bool is_jar = false, is_value = false;

	/* The kernel may have cut the last word short; that one has no zero of its own. */
	while ((word += strlen(word) + 1) < end && word + strlen(word) < end) {
		if (is_value) {
			is_value = false;
		} else if (*word == '@') {
			return;
		} else if (starts_with(word, "--module=")) {
			add_class(out, strchr(word, '=') + 1);
			return;
		} else if (*word != '-') {
			if (is_jar)
				strbuf_puts(out, basename(word));
			else
				add_class(out, word);
			return;
		} else if (is_among(with_value, word, strlen(word))) {
			is_value = true;
		} else if (streq(word, "-jar")) {
			is_jar = true;
		} else if (word[1] == '-' && !strchr(word, '=') && !streq(word, "--module") &&
			   !is_among(plain, word, strlen(word))) {
			return;
		}
	}
}

static const struct program {
	const char *comm;
	void (*title)(struct strbuf *out, const char *line, size_t size);
} programs[] = {
	{ "java", java_title },
	{ "nginx", nginx_title },
	{ "postgres", postgres_title },
	{ "postmaster", postgres_title },
};

static const struct program *find_program(const char *comm)
{
	for (size_t i = 0; i < ARRAY_SIZE(programs); i++)
		if (streq(programs[i].comm, comm))
			return &programs[i];
	return NULL;
}

bool cmdline_is_known(const char *comm)
{
	return find_program(comm);
}

void cmdline_title(struct strbuf *out, const char *comm, const char *bytes, size_t size)
{
	if (find_program(comm))
		find_program(comm)->title(out, bytes, size);
}
