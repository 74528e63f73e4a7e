/* SPDX-License-Identifier: GPL-2.0 */
/* The ELF file behind a mapping, as libdw reads it. Addresses are as it was linked. */
#ifndef TASKWHY_ELF_FILE_H
#define TASKWHY_ELF_FILE_H

#include "ustack/cfi.h"
#include "ustack/target.h"
#include "ustack/x86.h"

struct elf_file;

struct function {
	uint64_t start, end;
	const char *symbol;		/* NULL if it has been stripped */
};

/* From its file, or else from the process's memory. NULL if neither can be read. */
struct elf_file *elf_file_open(const struct target *target, const struct mapping *mapping);
void elf_file_close(struct elf_file *file);
/* Whether the file has been written to since. */
bool elf_file_changed(const struct elf_file *file);
bool elf_file_is_32_bit(const struct elf_file *file);

/* An address in @mapping, less the same in the file. */
uint64_t elf_file_bias(const struct elf_file *file, const struct mapping *mapping);
/* The executable segment that has @address, or NULL. */
const struct code *elf_file_code(const struct elf_file *file, uint64_t address);
/* Its start is 0 if it is not known. */
struct function elf_file_function(const struct elf_file *file, uint64_t address);
/* As cfi_rule_init(). */
uint64_t elf_file_rule(struct elf_file *file, uint64_t address, struct cfi_rule *rule);
/* The symbol whose address the loader puts at @slot, or NULL. It looks at every slot. */
const char *elf_file_import(const struct elf_file *file, uint64_t slot);
/* 0 if there is no such symbol. It looks at every one. */
uint64_t elf_file_symbol(const struct elf_file *file, const char *name);

#endif
