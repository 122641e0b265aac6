//! Binds a library's uses of its own functions to those functions again.
//!
//! Preloading the stand-in diverts them too, and the hooks would take the driver's inner calls for the application's.

use super::libraries::{Mapped, loaded_libraries};
use libc::{Elf64_Phdr, Elf64_Sym, PF_W, PROT_READ, PROT_WRITE, PT_DYNAMIC, PT_GNU_RELRO, PT_LOAD};
use std::ffi::{CStr, c_void};
use std::ops::Range;

const DT_NULL: usize = 0;
const DT_PLTRELSZ: usize = 2;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_JMPREL: usize = 23;
const STT_FUNC: u8 = 2;

/// ELF's `Elf64_Rela`.
#[repr(C)]
struct Relocation {
    offset: usize,
    info: u64,
    addend: i64,
}

/// Rebinds the functions with these names, in the library that holds `function`. That library must stay loaded.
pub fn rebind_self_calls(function: usize, names: &[&CStr]) {
    let Some(library) = loaded_libraries().into_iter().find(|library| library.has(PT_LOAD, 0, function)) else {
        return;
    };
    // SAFETY: the dynamic linker has relocated the library by the same tables.
    unsafe { library.rebind(names) };
}

impl Mapped {
    /// Where the segments of a kind lie that have all these flags.
    fn ranges(&self, kind: u32, flags: u32) -> impl Iterator<Item = Range<usize>> {
        let wanted = move |segment: &&Elf64_Phdr| segment.p_type == kind && segment.p_flags & flags == flags;
        self.segments.iter().filter(wanted).map(|segment| {
            let start = self.base + segment.p_vaddr as usize;
            start..start + segment.p_memsz as usize
        })
    }

    fn has(&self, kind: u32, flags: u32, address: usize) -> bool {
        self.ranges(kind, flags).any(|range| range.contains(&address))
    }

    /// The value of an entry of the dynamic section.
    fn entry(&self, tag: usize) -> Option<usize> {
        let section = self.ranges(PT_DYNAMIC, 0).next()?;
        let count = section.len() / size_of::<[usize; 2]>();
        // SAFETY: the segment is mapped, and holds pairs of a tag and a value.
        let entries = unsafe { std::slice::from_raw_parts(section.start as *const [usize; 2], count) };

        let [_, value] = entries.iter().take_while(|entry| entry[0] != DT_NULL).find(|entry| entry[0] == tag)?;
        Some(*value)
    }

    /// The address of a table. The linker adds the base to the entry only where the section is writable.
    fn table(&self, tag: usize) -> Option<usize> {
        let value = self.entry(tag)?;
        Some(if self.has(PT_LOAD, 0, value) { value } else { self.base + value })
    }

    fn relocations(&self, table: usize, size: usize) -> &[Relocation] {
        let (Some(address), Some(size)) = (self.table(table), self.entry(size)) else { return &[] };
        // SAFETY: the dynamic section says that the table is there.
        unsafe { std::slice::from_raw_parts(address as *const Relocation, size / size_of::<Relocation>()) }
    }

    unsafe fn rebind(&self, names: &[&CStr]) {
        let (Some(symbols), Some(strings)) = (self.table(DT_SYMTAB), self.table(DT_STRTAB)) else { return };

        for relocation in self.relocations(DT_JMPREL, DT_PLTRELSZ).iter().chain(self.relocations(DT_RELA, DT_RELASZ)) {
            // SAFETY: a relocation names an entry of the symbol table.
            let symbol = unsafe { &*(symbols as *const Elf64_Sym).add((relocation.info >> 32) as usize) };
            let is_own_function = symbol.st_shndx != 0 && symbol.st_info & 0xf == STT_FUNC;
            if !is_own_function || relocation.addend != 0 {
                continue;
            }

            // SAFETY: a symbol names a C string in the string table.
            let name = unsafe { CStr::from_ptr((strings + symbol.st_name as usize) as *const _) };
            if names.contains(&name) {
                // SAFETY: the linker has put that function's address there, or ours in its place.
                unsafe { self.store(self.base + relocation.offset, self.base + symbol.st_value as usize) };
            }
        }
    }

    /// Writes a word of the library's data, which the linker may have made read-only once it was done.
    unsafe fn store(&self, address: usize, word: usize) {
        if !self.has(PT_LOAD, PF_W, address) || !address.is_multiple_of(align_of::<usize>()) {
            return;
        }

        // SAFETY: a plain query.
        let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let page_of = |address: usize| address - address % page_size;
        let page = page_of(address);
        let mut protected = self.ranges(PT_GNU_RELRO, 0).map(|range| page_of(range.start)..page_of(range.end));
        let is_protected = protected.any(|pages| pages.contains(&page));

        // SAFETY: the page holds data of the library, and ends up as it was. The caller vouches for the word.
        unsafe {
            if is_protected && libc::mprotect(page as *mut c_void, page_size, PROT_READ | PROT_WRITE) != 0 {
                return;
            }
            (address as *mut usize).write_volatile(word);
            if is_protected {
                libc::mprotect(page as *mut c_void, page_size, PROT_READ);
            }
        }
    }
}
