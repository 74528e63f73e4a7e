/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An image is a program or library that processes of one owner have mapped. Its
 * addresses are those at which it was linked. It holds its file open, so it
 * outlasts both the file's name and the processes.
 */
#ifndef TASKWHY_IMAGE_H
#define TASKWHY_IMAGE_H

#include "ustack/cfi.h"
#include "ustack/frame.h"
#include "ustack/target.h"
#include "ustack/x86.h"

/* What is known of one address. It lasts until images_sweep(). */
struct site {
	struct frame frame;
	const struct code *code;	/* around it; empty if the image cannot be read */
	uint64_t address;
	uint64_t function;		/* where that begins, or 0 */
	struct cfi_rule rule;
	bool is_stripped;		/* its name is only an address */
	bool is_outermost;		/* by its name, such as main */
	bool spins;			/* not of a return address */
	/* Of a return address: */
	enum call_kind call;
	uint64_t callee;
};

/* Whether @mapping holds a program or library, and not code that was generated. */
bool mapping_has_image(const struct mapping *mapping);
/* @address is in @mapping, and is a return address or else where a thread was. */
const struct site *image_site(struct target *target, struct mapping *mapping, uint64_t address,
			      bool is_return);
/* Whether a call at @caller can have led to the function of @site, in the same image. */
bool image_leads_to(const struct image *image, const struct site *caller,
		    const struct site *site);
/* The function of another library that the call at @caller asks for, or NULL. */
const char *image_import(struct image *image, const struct site *caller);
/* Where the symbol @name of @mapping's image lies in the process, or 0. */
uint64_t image_symbol(struct target *target, struct mapping *mapping, const char *name);
bool image_is_32_bit(const struct image *image);

/* Both take NULL. */
void image_get(struct image *image);
void image_put(struct image *image);
/* Bounds the memory of images that no process maps, and of sites. */
void images_sweep(void);

#endif
