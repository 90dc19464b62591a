//! Lists folders by name. The crate takes mail in the order of its folders, which each file system picks for itself.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_int, c_void};
use std::sync::{Mutex, PoisonError};
use std::{mem, ptr};

use libc::{DIR, dirent64};

/// An open folder's entries, and how many have been given out.
type Listing = (Vec<dirent64>, usize);

static LISTINGS: Mutex<BTreeMap<usize, Listing>> = Mutex::new(BTreeMap::new());

/// The linker prefers this definition to the C library's.
#[unsafe(no_mangle)]
unsafe extern "C" fn readdir64(folder: *mut DIR) -> *mut dirent64 {
    let mut listings = LISTINGS.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: a caller of `readdir64` passes an open folder.
    let (entries, given) = listings.entry(folder.addr()).or_insert_with(|| (unsafe { sorted(folder) }, 0));
    *given += 1;
    // SAFETY: the pointer is to this thread's `errno`. A caller reads it to tell the end from a failure.
    unsafe { libc::__errno_location().write(0) };
    entries.get_mut(*given - 1).map_or(ptr::null_mut(), ptr::from_mut)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn closedir(folder: *mut DIR) -> c_int {
    LISTINGS.lock().unwrap_or_else(PoisonError::into_inner).remove(&folder.addr());
    // SAFETY: this is the type of `closedir`, and the caller keeps its contract.
    unsafe {
        mem::transmute::<*mut c_void, unsafe extern "C" fn(*mut DIR) -> c_int>(original(c"closedir"))(folder)
    }
}

/// # Safety
///
/// `folder` is open.
unsafe fn sorted(folder: *mut DIR) -> Vec<dirent64> {
    let mut entries = Vec::new();
    // SAFETY: this is the type of `readdir64`. An entry is plain data, valid for `d_reclen` bytes.
    unsafe {
        let next: unsafe extern "C" fn(*mut DIR) -> *mut dirent64 = mem::transmute(original(c"readdir64"));
        while let Some(entry) = ptr::NonNull::new(next(folder)) {
            let length = usize::from((*entry.as_ptr()).d_reclen).min(size_of::<dirent64>());
            let mut copy: dirent64 = mem::zeroed();
            ptr::copy_nonoverlapping(entry.as_ptr().cast::<u8>(), ptr::from_mut(&mut copy).cast(), length);
            entries.push(copy);
        }
    }
    entries.sort_by_key(|entry| entry.d_name);
    entries
}

/// The C library's own function of that name.
fn original(name: &CStr) -> *mut c_void {
    // SAFETY: `name` is a C string.
    unsafe { libc::dlsym(libc::RTLD_NEXT, name.as_ptr()) }
}
