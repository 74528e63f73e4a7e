// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <stdlib.h>

#include "ustack/names.h"

/* The demangler's time and stack grow faster than its input. */
#define MAX_MANGLED 1024

/*
 * Where C++ runs, its library is installed. It is loaded only then, so that the
 * reporter need not link it. Returns NULL if @symbol stays as it is.
 */
static char *demangle(const char *symbol)
{
	static char *(*demangler)(const char *, char *, size_t *, int *);
	static bool tried;
	int status;

	if (!starts_with(symbol, "_Z") || strlen(symbol) > MAX_MANGLED)
		return NULL;
	if (!tried) {
		void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

		tried = true;
		demangler = library ? dlsym(library, "__cxa_demangle") : NULL;
	}
	return demangler ? demangler(symbol, NULL, NULL, &status) : NULL;
}

/* Cuts "(int, char*) const" off, and leaves "operator()" whole. */
static void cut_parameters(char *name)
{
	char *at = strrchr(name, ')');
	int depth = 0;

	for (; at && at > name; at--) {
		depth += (*at == ')') - (*at == '(');
		if (!depth) {
			*at = '\0';
			return;
		}
	}
}

char *name_of_symbol(const char *symbol)
{
	char *plain = xasprintf("%.*s", (int)min_u64(strcspn(symbol, "@"), MAX_MANGLED + 1), symbol);
	char *name = demangle(plain);

	if (name) {
		cut_parameters(name);
		free(plain);
	} else {
		name = plain;
	}
	if (strlen(name) > MAX_NAME)
		strcpy(name + MAX_NAME - strlen("..."), "...");
	return name;
}

const char *name_of_call(uint64_t number)
{
	static const char *const names[] = {
#include "ustack/calls.h"
	};

	return number < ARRAY_SIZE(names) && names[number] ? names[number] : "";
}
