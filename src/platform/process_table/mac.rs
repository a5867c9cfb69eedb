//! The processes that are running, as macOS tells them.

use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::time::{Duration, UNIX_EPOCH};

use super::kernel_arguments;
use crate::platform::{PROCESS_NAME_BYTES, Running, os_string};

/// Processes may start between the count and the listing.
const SPARE_IDS: usize = 256;

/// # Safety
/// `T` must be the plain structure that the system fills for `flavor`.
unsafe fn info<T>(process: u32, flavor: c_int) -> Option<T> {
    let (mut info, size) = (MaybeUninit::<T>::zeroed(), size_of::<T>() as c_int);
    let filled =
        unsafe { libc::proc_pidinfo(process as c_int, flavor, 0, info.as_mut_ptr().cast(), size) };
    (filled == size).then(|| unsafe { info.assume_init() })
}

fn bytes_of(text: &[c_char]) -> Vec<u8> {
    text.iter()
        .map(|byte| *byte as u8)
        .take_while(|byte| *byte != 0)
        .collect()
}

/// Of another user's process, such as the `login` above a terminal's shell, only the name and the parent are told.
fn describe(id: u32) -> Option<Running> {
    // SAFETY: each structure is the one that goes with its flavor.
    let basics: libc::proc_bsdshortinfo = unsafe { info(id, libc::PROC_PIDT_SHORTBSDINFO) }?;
    let times: Option<libc::proc_bsdinfo> = unsafe { info(id, libc::PROC_PIDTBSDINFO) };
    let paths: Option<libc::proc_vnodepathinfo> = unsafe { info(id, libc::PROC_PIDVNODEPATHINFO) };
    let name =
        String::from_utf8_lossy(&bytes_of(&basics.pbsi_comm[..PROCESS_NAME_BYTES])).into_owned();
    let since_1970 = times.map(|it| {
        Duration::from_secs(it.pbi_start_tvsec) + Duration::from_micros(it.pbi_start_tvusec)
    });
    Some(Running {
        id,
        command_line: match &arguments_of(id)[..] {
            [] => name.clone(),
            arguments => arguments.join(" ").replace('\n', " "),
        },
        name,
        directory: paths
            .map(|paths| os_string(bytes_of(paths.pvi_cdir.vip_path.as_flattened())).into()),
        started: UNIX_EPOCH + since_1970.unwrap_or_default(),
        is_above_us: false,
        parent: basics.pbsi_ppid,
    })
}

pub fn processes() -> Vec<Running> {
    // SAFETY: without a buffer it only counts, and with one it writes no more than the given number of bytes.
    let count = unsafe { libc::proc_listallpids(null_mut(), 0) };
    let mut ids = vec![0u32; count.max(0) as usize + SPARE_IDS];
    let count =
        unsafe { libc::proc_listallpids(ids.as_mut_ptr().cast(), size_of_val(&ids[..]) as c_int) };
    ids.truncate(count.max(0) as usize);
    ids.into_iter()
        .filter(|id| *id != 0)
        .filter_map(describe)
        .collect()
}

pub fn arguments_of(process: u32) -> Vec<String> {
    let (mut question, mut size) = ([libc::CTL_KERN, libc::KERN_PROCARGS2, process as c_int], 0);
    // SAFETY: without a buffer it only gives the size, and with one it writes no more than that.
    let mut ask = |buffer: *mut u8, size: &mut usize| unsafe {
        libc::sysctl(question.as_mut_ptr(), 3, buffer.cast(), size, null_mut(), 0) == 0
    };
    if !ask(null_mut(), &mut size) {
        return Vec::new();
    }
    let mut answer = vec![0; size];
    let length = if ask(answer.as_mut_ptr(), &mut size) {
        size
    } else {
        0
    };
    kernel_arguments::parse(&answer[..length])
}

pub fn parent_of(process: u32) -> Option<u32> {
    // SAFETY: the structure is the one that goes with the flavor.
    unsafe { info::<libc::proc_bsdinfo>(process, libc::PROC_PIDTBSDINFO) }
        .map(|basics| basics.pbi_ppid)
}
