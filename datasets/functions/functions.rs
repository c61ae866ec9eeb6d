//! The functions of functions.c, in Rust. It needs no crate:
//!
//!     rustc --target wasm32-unknown-unknown --crate-type cdylib -O functions.rs

use std::cell::RefCell;
use std::slice;

/// RouxUdfColumn, as `roux udf header` describes it.
#[repr(C)]
pub struct Column {
    values: *mut i64,
    valid: *mut u8,
    offsets: *mut u32,
    bytes: *const u8,
}

#[link(wasm_import_module = "roux")]
extern "C" {
    fn fail(message: *const u8, length: usize) -> !;
}

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = RefCell::new(Vec::new());
    static RESULT_BYTES: RefCell<Vec<u8>> = RefCell::new(Vec::new());
}

/// Lends Roux room for one batch.
#[no_mangle]
pub extern "C" fn roux_buffer(n_bytes: usize) -> *mut u8 {
    BUFFER.with(|buffer| {
        let mut buffer = buffer.borrow_mut();
        buffer.resize(n_bytes, 0);
        buffer.as_mut_ptr()
    })
}

/// A plain function: how many steps take n to 1.
#[no_mangle]
pub extern "C" fn collatz(mut n: i64) -> i64 {
    if n < 1 {
        let message = "it takes a positive number";
        unsafe { fail(message.as_ptr(), message.len()) }
    }
    let mut hops = 0;
    while n != 1 {
        n = if n % 2 == 1 { 3 * n + 1 } else { n / 2 };
        hops += 1;
    }
    hops
}

/// American Soundex; None if the name has no letter from A to Z.
fn encode(name: &[u8]) -> Option<Vec<u8>> {
    const DIGITS: &[u8] = b"0123012-02245501262301-202";
    let mut code = Vec::new();
    let mut last = 0;
    for letter in name.iter().map(u8::to_ascii_uppercase).filter(u8::is_ascii_uppercase) {
        let digit = DIGITS[usize::from(letter - b'A')];
        if code.is_empty() {
            code.push(letter);
        } else if digit > b'0' && digit != last {
            code.push(digit);
        }
        if digit != b'-' {
            last = digit;
        }
    }
    code.first()?;
    code.resize(4, b'0');
    Some(code)
}

/// A function over columns: a code that names which sound alike share.
///
/// # Safety
/// The columns must be laid out as Roux does it.
#[no_mangle]
pub unsafe extern "C" fn sounds_like(n_rows: usize, names: &Column, result: &mut Column) {
    let starts = slice::from_raw_parts(names.offsets, n_rows + 1);
    let text = slice::from_raw_parts(names.bytes, starts[n_rows] as usize);
    let valid = slice::from_raw_parts_mut(result.valid, n_rows);
    let offsets = slice::from_raw_parts_mut(result.offsets, n_rows + 1);
    result.bytes = RESULT_BYTES.with(|bytes| {
        let mut bytes = bytes.borrow_mut();
        bytes.clear();
        for row in 0..n_rows {
            match encode(&text[starts[row] as usize..starts[row + 1] as usize]) {
                Some(code) => bytes.extend(code),
                None => valid[row] = 0,
            }
            offsets[row + 1] = bytes.len() as u32;
        }
        bytes.as_ptr()
    });
}
