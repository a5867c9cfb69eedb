//! Asks Linux for its listening sockets alone, as `sock_diag(7)` describes. For `/proc/net/tcp` the kernel goes through the
//! table of all connections, which takes longer than a database's answer.

use std::fs::File;
use std::io::{Read, Write};
use std::net::IpAddr;
use std::os::fd::FromRawFd;

use super::Listener;

const SOCK_DIAG_BY_FAMILY: u16 = 20;
const TCP_LISTEN: u32 = 10;
const HEADER_BYTES: usize = 16;
const REQUEST_BYTES: usize = HEADER_BYTES + 56;
/// Where the fields of an `inet_diag_msg` begin.
const PORT: usize = 4;
const ADDRESS: usize = 8;
const USER: usize = 64;
const INODE: usize = 68;

fn bytes<const COUNT: usize>(message: &[u8], at: usize) -> Option<[u8; COUNT]> {
    message.get(at..)?.first_chunk().copied()
}

fn request(family: i32) -> Vec<u8> {
    let flags = (libc::NLM_F_REQUEST | libc::NLM_F_DUMP) as u16;
    let mut request = [
        &(REQUEST_BYTES as u32).to_ne_bytes()[..],
        &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
        &flags.to_ne_bytes(),
        &[0; 8],
        &[family as u8, libc::IPPROTO_TCP as u8, 0, 0],
        &(1u32 << TCP_LISTEN).to_ne_bytes(),
    ]
    .concat();
    request.resize(REQUEST_BYTES, 0);
    request
}

fn listener(message: &[u8], family: i32) -> Option<Listener> {
    let address = match family {
        libc::AF_INET => IpAddr::from(bytes::<4>(message, ADDRESS)?),
        _ => IpAddr::from(bytes::<16>(message, ADDRESS)?),
    };
    Some(Listener {
        address: Some(address.to_canonical()),
        identity: u32::from_ne_bytes(bytes(message, INODE)?).into(),
        user: u32::from_ne_bytes(bytes(message, USER)?),
    })
}

fn of_family(mut socket: &File, family: i32, port: u16) -> Option<Vec<Listener>> {
    socket.write_all(&request(family)).ok()?;
    let (mut found, mut buffer) = (Vec::new(), vec![0; 32 << 10]);
    loop {
        let received = socket.read(&mut buffer).ok().filter(|count| *count > 0)?;
        let mut rest = &buffer[..received];
        while let Some(length) = bytes(rest, 0).map(u32::from_ne_bytes) {
            let message = rest.get(HEADER_BYTES..length as usize)?;
            // The last message has another type, and an error's number or zero.
            if bytes(rest, 4)? != SOCK_DIAG_BY_FAMILY.to_ne_bytes() {
                return (bytes(message, 0)? == [0; 4]).then_some(found);
            }
            if bytes(message, PORT)? == port.to_be_bytes() {
                found.push(listener(message, family)?);
            }
            rest = rest
                .get(length.next_multiple_of(4) as usize..)
                .unwrap_or_default();
        }
    }
}

/// `None` on a kernel that is built without this, as those of some sandboxes are.
pub fn on_port(port: u16) -> Option<Vec<Listener>> {
    let kind = libc::SOCK_DGRAM | libc::SOCK_CLOEXEC;
    // SAFETY: `socket` takes plain numbers, and a descriptor that it returns belongs to nobody else.
    let socket = unsafe {
        let descriptor = libc::socket(libc::AF_NETLINK, kind, libc::NETLINK_SOCK_DIAG);
        (descriptor >= 0).then(|| File::from_raw_fd(descriptor))?
    };
    let mut found = of_family(&socket, libc::AF_INET, port)?;
    found.extend(of_family(&socket, libc::AF_INET6, port)?);
    Some(found)
}
