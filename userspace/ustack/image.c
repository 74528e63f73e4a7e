// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "ustack/elf_file.h"
#include "ustack/files.h"
#include "ustack/image.h"
#include "ustack/names.h"
#include "ustack/sampler.h"

#define MAX_UNUSED_IMAGES	64
#define MAX_SITES		65536
/* A callee may end in a jump to another function, and that again. */
#define MAX_TAIL_CALLS		2
#define MAX_JUMPER_BYTES	1024

struct image {
	uint64_t key;
	size_t users;
	int pid;			/* of the process through which it was opened */
	char *name;			/* the file's, without its folder */
	bool is_library;
	struct elf_file *file;		/* NULL if it cannot be read */
	struct map sites_by_address, names_by_function;
	struct vec sites, names;
};

static struct vec images;		/* the oldest first */
static struct map by_key;
static size_t nr_sites;

bool mapping_has_image(const struct mapping *mapping)
{
	if (mapping->image)
		return true;
	if (!mapping->inode)
		return starts_with(mapping->path, "[v");
	return !starts_with(mapping->path, "/dev/zero") && !starts_with(mapping->path, "/SYSV") &&
	       !starts_with(mapping->path, "/anon_hugepage");
}

static bool is_library(const char *name)
{
	const char *suffix = strstr(name, ".so");

	return *name == '[' || (suffix && (!suffix[3] || suffix[3] == '.'));
}

static struct image *image_of(struct target *target, const struct mapping *mapping)
{
	struct image *image;
	uint64_t key;
	char *path;

	target_identify(target);
	key = hash_u64(hash_u64(hash_u64(0, target->uid), mapping->dev), mapping->inode);
	if (!mapping->inode)
		key = hash_u64(hash_text(key, mapping->path), mapping->start > UINT32_MAX);
	image = map_get(&by_key, key);
	if (image && (image->file ? !elf_file_changed(image->file) : image->pid == target->pid))
		return image;

	image = vec_push(&images, xzalloc(sizeof(*image)));
	image->key = key;
	image->pid = target->pid;
	path = mapping_path(mapping);
	image->name = xstrdup(basename(path));
	free(path);
	image->is_library = is_library(image->name);
	if (!sampler_shuns_file(mapping->dev, mapping->inode))
		image->file = elf_file_open(target, mapping);
	return map_put(&by_key, key, image);
}

static struct image *mapped_image(struct target *target, struct mapping *mapping)
{
	if (mapping->image)
		return mapping->image;
	sampler_at_file(mapping->dev, mapping->inode);
	mapping->image = image_of(target, mapping);
	image_get(mapping->image);
	mapping->bias = mapping->image->file ? elf_file_bias(mapping->image->file, mapping) :
					       mapping->start - mapping->offset;
	sampler_at_file(0, 0);
	return mapping->image;
}

static const char *function_name(struct image *image, const char *symbol, uint64_t address)
{
	char *name = map_get(&image->names_by_function, address);

	if (name)
		return name;
	if (symbol)
		name = name_of_symbol(symbol);
	else if (*image->name == '[')
		name = xstrdup(image->name);
	else
		name = xasprintf("%.*s+0x%" PRIx64, MAX_NAME, image->name, address);
	return map_put(&image->names_by_function, address, vec_push(&image->names, name));
}

/* What calls main is the same in every program. A C library may have no rule for the others. */
static bool is_outermost(const char *name)
{
	return streq(name, "main") || streq(name, "_start") || streq(name, "__clone") ||
	       streq(name, "clone") || streq(name, "runtime.goexit") ||
	       streq(name, "runtime.goexit.abi0");
}

/* A return address may lie past the end of a function that ends in a call. */
static void describe_site(struct image *image, struct site *site, bool is_return)
{
	static const struct code no_code;
	uint64_t within = site->address - is_return, rule_start = 0;
	struct function function = { .start = 0 };

	site->code = (image->file ? elf_file_code(image->file, within) : NULL) ?: &no_code;
	if (site->code->size) {
		function = elf_file_function(image->file, within);
		rule_start = elf_file_rule(image->file, within, &site->rule);
	}
	/* Without a rule, it is not in the function that .eh_frame_hdr lists before it. */
	site->function = function.symbol || rule_start ? function.start : 0;
	site->frame = frame_named(function_name(image, function.symbol,
						site->function ?: rule_start ?: within),
				  image->is_library ? image->name : "");
	site->is_stripped = !function.symbol;
	site->is_outermost = site->rule.kind == CFI_OUTERMOST || is_outermost(site->frame.function);
	if (is_return)
		site->call = x86_call_before(site->code, site->address, &site->callee);
	else
		site->spins = x86_spins(site->code, site->address);
}

const struct site *image_site(struct target *target, struct mapping *mapping, uint64_t address,
			      bool is_return)
{
	struct image *image = mapped_image(target, mapping);
	uint64_t key = (address - mapping->bias) << 1 | is_return;
	struct site *site = map_get(&image->sites_by_address, key);

	if (site)
		return site;
	site = vec_push(&image->sites, xzalloc(sizeof(*site)));
	site->address = address - mapping->bias;
	nr_sites++;
	sampler_at_file(mapping->dev, mapping->inode);
	describe_site(image, site, is_return);
	sampler_at_file(0, 0);
	return map_put(&image->sites_by_address, key, site);
}

static bool jumps_to(const struct elf_file *file, const struct code *code, uint64_t from,
		     uint64_t goal, int jumps)
{
	struct function function = elf_file_function(file, from);
	uint64_t end = min_u64(function.end, from + MAX_JUMPER_BYTES), next;

	if (from == goal)
		return true;
	if (!jumps || function.start != from)
		return false;
	while ((next = x86_next_jump(code, &from, end)))
		if ((next < function.start || next >= function.end) &&
		    jumps_to(file, code, next, goal, jumps - 1))
			return true;
	return false;
}

bool image_leads_to(const struct image *image, const struct site *caller, const struct site *site)
{
	return caller->call == CALL_DIRECT && site->function &&
	       jumps_to(image->file, caller->code, caller->callee, site->function, MAX_TAIL_CALLS);
}

/* A slot holds data, so its address is no function's. "" stands for no name. */
const char *image_import(struct image *image, const struct site *caller)
{
	uint64_t slot = caller->call == CALL_DIRECT ? x86_stub_slot(caller->code, caller->callee) : 0;
	const char *name = map_get(&image->names_by_function, slot);

	if (!slot)
		return NULL;
	if (!name)
		name = function_name(image, elf_file_import(image->file, slot) ?: "", slot);
	return *name ? name : NULL;
}

uint64_t image_symbol(struct target *target, struct mapping *mapping, const char *name)
{
	const struct image *image = mapped_image(target, mapping);
	uint64_t address = image->file ? elf_file_symbol(image->file, name) : 0;

	return address ? address + mapping->bias : 0;
}

bool image_is_32_bit(const struct image *image)
{
	return image && image->file && elf_file_is_32_bit(image->file);
}

void image_get(struct image *image)
{
	if (image)
		image->users++;
}

void image_put(struct image *image)
{
	if (image)
		image->users--;
}

static void forget_sites(struct image *image)
{
	struct site *site;

	nr_sites -= image->sites.count;
	vec_for_each(site, &image->sites)
		cfi_rule_release(&site->rule);
	vec_free_all(&image->sites);
	vec_free_all(&image->names);
	map_release(&image->sites_by_address);
	map_release(&image->names_by_function);
}

void images_sweep(void)
{
	bool crowded = nr_sites > MAX_SITES;
	size_t unused = 0, kept = 0;
	struct image *image;

	vec_for_each(image, &images)
		unused += !image->users;
	map_release(&by_key);
	vec_for_each(image, &images) {
		bool goes = !image->users && unused-- > MAX_UNUSED_IMAGES;

		if (goes || crowded)
			forget_sites(image);
		if (goes) {
			elf_file_close(image->file);
			free(image->name);
			free(image);
		} else {
			images.items[kept++] = map_put(&by_key, image->key, image);
		}
	}
	images.count = kept;
}
