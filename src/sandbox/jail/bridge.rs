//! Joins one port of a jail's own loopback to a server in another jail.
//!
//! The two networks stay apart. In each jail, one more run of this binary starts the program, and
//! copies bytes between the port and a Unix socket in a folder that both jails are shown.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::os::fd::AsRawFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub const FLAG: &str = "--bridge-ports";
const SOCKET: &str = "socket";
const POLL: Duration = Duration::from_millis(10);
const STACK_SIZE: usize = 128 << 10;

/// A server's port, and the folder of the socket that stands for it outside its jail.
#[derive(Clone, Serialize, Deserialize)]
pub struct Port {
    pub number: u16,
    pub folder: PathBuf,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bridge {
    /// The port that the program in this jail listens on.
    pub served: Option<Port>,
    /// The ports of the servers that it may talk to.
    pub reached: Vec<Port>,
}

impl Port {
    /// The socket appears once the server takes connections.
    pub fn socket(&self) -> PathBuf {
        self.folder.join(SOCKET)
    }
}

impl Bridge {
    /// What goes in front of a program and its arguments, to run it with this bridge.
    pub fn prefix(&self) -> io::Result<[OsString; 3]> {
        let plan = serde_json::to_string(self)?;
        Ok([std::env::current_exe()?.into(), FLAG.into(), plan.into()])
    }
}

/// A bridge's whole life. `args` are its plan, the program, and that one's arguments.
pub fn serve(mut args: impl Iterator<Item = OsString>) -> io::Result<u8> {
    let (plan, program) = args
        .next()
        .zip(args.next())
        .ok_or(io::ErrorKind::InvalidInput)?;
    let bridge: Bridge = serde_json::from_slice(plan.as_encoded_bytes())?;
    for port in &bridge.reached {
        reach(port)?;
    }
    if let Some(port) = &bridge.served {
        offer(port)?;
    }
    let status = Command::new(&program).args(args).status();
    let named = |error| io::Error::other(format!("cannot run {}: {error}", program.display()));
    status.map(exit_code).map_err(named)
}

/// As a shell tells of it.
pub fn exit_code(status: ExitStatus) -> u8 {
    let code = status.code().unwrap_or(128 + status.signal().unwrap_or(0));
    code as u8
}

fn reach(port: &Port) -> io::Result<()> {
    let folder = File::open(&port.folder)?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port.number))?;
    in_background(move || {
        for client in listener.incoming().flatten() {
            let _ = UnixStream::connect(socket_in(&folder)).and_then(|it| join(client, it));
        }
    })
}

fn offer(port: &Port) -> io::Result<()> {
    let folder = File::open(&port.folder)?;
    let address = (Ipv4Addr::LOCALHOST, port.number);
    in_background(move || {
        while TcpStream::connect(address).is_err() {
            thread::sleep(POLL);
        }
        let listener = UnixListener::bind(socket_in(&folder));
        for client in listener.iter().flat_map(UnixListener::incoming).flatten() {
            let _ = TcpStream::connect(address).and_then(|server| join(server, client));
        }
    })
}

/// A socket's path may have only 107 bytes, and its folder's may be longer.
fn socket_in(folder: &File) -> String {
    format!("/proc/self/fd/{}/{SOCKET}", folder.as_raw_fd())
}

fn join(inside: TcpStream, outside: UnixStream) -> io::Result<()> {
    // Or each small request would wait 40 ms for an acknowledgement.
    inside.set_nodelay(true)?;
    let (mut from_inside, mut from_outside) = (inside.try_clone()?, outside.try_clone()?);
    in_background(move || {
        let _ = io::copy(&mut from_inside, &mut &outside);
        let _ = outside.shutdown(Shutdown::Write);
    })?;
    in_background(move || {
        let _ = io::copy(&mut from_outside, &mut &inside);
        let _ = inside.shutdown(Shutdown::Write);
    })
}

/// Stacks count against the jail's limit of memory, and these threads need little.
fn in_background(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let thread = thread::Builder::new().stack_size(STACK_SIZE);
    thread.spawn(work).map(drop)
}
