//! Seccomp's user notification: the filter, and the listener that answers for it. All unsafe code is here.

#![expect(
    unsafe_code,
    reason = "no safe crate in use has seccomp, and a filter must be set between fork and exec"
)]

use std::{
    io,
    mem::{self, offset_of},
    os::{
        fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd},
        unix::{net::UnixStream, process::CommandExt},
    },
    process::{self, Command},
};

use libc::{
    BPF_ABS, BPF_JEQ, BPF_JGT, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, SECCOMP_RET_ALLOW,
    SECCOMP_RET_ERRNO, SECCOMP_RET_USER_NOTIF, c_long, seccomp_data, seccomp_notif, seccomp_notif_resp,
    sock_filter,
};

/// `AUDIT_ARCH_X86_64` or `AUDIT_ARCH_AARCH64`.
pub(super) const ARCH: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };
/// `_IOWR('!', 0, struct seccomp_notif)` and `_IOWR('!', 1, struct seccomp_notif_resp)`.
const RECEIVE: u32 = 0xc050_2100;
const SEND: u32 = 0xc018_2101;

/// When the filter stops a system call.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    Always,
    /// If this argument is a descriptor other than the standard three.
    OnFile(usize),
    /// If this argument has one of these bits.
    OnFlags(usize, i32),
    /// Never: the call fails as on a kernel without it.
    Refuse,
}

pub(super) struct Filter(Vec<sock_filter>);

impl Filter {
    /// Every call of another architecture is stopped too.
    pub(super) fn new(calls: impl IntoIterator<Item = (c_long, Stop)>) -> Self {
        let step =
            |code: u32, k: u32, skip_if_not: u8| sock_filter { code: code as u16, jt: 0, jf: skip_if_not, k };
        let load = |offset: usize| step(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0);
        let (stop, allow) = (step(BPF_RET, SECCOMP_RET_USER_NOTIF, 0), step(BPF_RET, SECCOMP_RET_ALLOW, 0));
        // Both architectures keep an argument's low half first.
        let stop_if = |argument: usize, test: u32, k: u32| {
            vec![load(offset_of!(seccomp_data, args) + 8 * argument), step(BPF_JMP | test, k, 1), stop, allow]
        };
        let is_native = sock_filter { jt: 1, ..step(BPF_JMP | BPF_JEQ, ARCH, 0) };
        let mut program =
            vec![load(offset_of!(seccomp_data, arch)), is_native, stop, load(offset_of!(seccomp_data, nr))];
        for (number, when) in calls {
            let body = match when {
                Stop::Always => vec![stop],
                Stop::OnFile(argument) => stop_if(argument, BPF_JGT, 2),
                Stop::OnFlags(argument, bits) => stop_if(argument, BPF_JSET, bits as u32),
                Stop::Refuse => vec![step(BPF_RET, SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0)],
            };
            program.push(step(BPF_JMP | BPF_JEQ, number as u32, body.len() as u8));
            program.extend(body);
        }
        program.push(allow);
        Self(program)
    }

    /// Filters the calling thread and all that it starts, for good. It allocates nothing.
    pub(super) fn install(&self) -> io::Result<Listener> {
        let program = libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_ptr().cast_mut() };
        let (on, unused): (c_long, c_long) = (1, 0);
        // SAFETY: it takes no pointer. Without it, only root could set a filter.
        unsafe { libc::prctl(libc::PR_SET_NO_NEW_PRIVS, on, unused, unused, unused) };
        // With the first, which older kernels lack, a signal cannot interrupt a call that is being decided.
        for flags in [libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0] {
            let flags = flags | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
            // SAFETY: `program` points to a live slice of the length that it gives, which the kernel only reads.
            let fd =
                unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) };
            if fd >= 0 {
                // SAFETY: the kernel has just made this descriptor, and nothing else owns it.
                return Ok(Listener(unsafe { OwnedFd::from_raw_fd(fd as i32) }));
            }
        }
        Err(io::Error::last_os_error())
    }

    /// Has the child of `command` install it, and hand its listener over `socket`.
    pub(super) fn install_in(self, command: &mut Command, socket: UnixStream) {
        let hand_over = move || {
            let listener = self.install()?;
            let mut parcel = Parcel::new(listener.0.as_raw_fd(), process::id());
            // SAFETY: the message points only into `parcel`, with the lengths of what is there.
            parcel.pass(|message| unsafe { libc::sendmsg(socket.as_raw_fd(), message, libc::MSG_NOSIGNAL) })
        };
        // SAFETY: the closure makes only system calls, on its own stack, and takes no lock.
        unsafe { command.pre_exec(hand_over) };
    }
}

pub(super) struct Listener(OwnedFd);

/// What becomes of a stopped call.
#[derive(Clone, Copy)]
pub(super) enum Answer {
    Pass,
    /// It returns 0 without being made.
    Succeed,
    Fail(i32),
}

impl Listener {
    /// Waits for a child's listener and its process id. None: no child was started.
    pub(super) fn receive_from(socket: &UnixStream) -> Option<(Self, u32)> {
        let mut parcel = Parcel::new(-1, 0);
        // SAFETY: the message points only into `parcel`, with the lengths of what is there.
        parcel
            .pass(|message| unsafe { libc::recvmsg(socket.as_raw_fd(), message, libc::MSG_CMSG_CLOEXEC) })
            .ok()?;
        // SAFETY: only the kernel can have put a descriptor there, which it has just made for this process.
        (parcel.fd >= 0).then(|| (Self(unsafe { OwnedFd::from_raw_fd(parcel.fd) }), parcel.process))
    }

    /// The next stopped call. None: its thread has died or been interrupted.
    pub(super) fn next(&self) -> Option<seccomp_notif> {
        let data = seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
        let mut call = seccomp_notif { id: 0, pid: 0, flags: 0, data };
        // SAFETY: the request's size is that of `call`, which the kernel wants zeroed.
        (unsafe { libc::ioctl(self.0.as_raw_fd(), RECEIVE as _, &mut call) } == 0).then_some(call)
    }

    /// Says whether the call's thread was still there.
    pub(super) fn answer(&self, call: &seccomp_notif, answer: Answer) -> bool {
        let (error, flags) = match answer {
            Answer::Pass => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Succeed => (0, 0),
            Answer::Fail(errno) => (-errno, 0),
        };
        let mut response = seccomp_notif_resp { id: call.id, val: 0, error, flags };
        // SAFETY: the request's size is that of `response`.
        unsafe { libc::ioctl(self.0.as_raw_fd(), SEND as _, &mut response) == 0 }
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// A control message with one descriptor, and a process id to go with it.
#[repr(C, align(8))]
struct Parcel {
    header: libc::cmsghdr,
    fd: i32,
    process: u32,
}

impl Parcel {
    const CONTROL_BYTES: usize = offset_of!(Self, process);

    fn new(fd: i32, process: u32) -> Self {
        // SAFETY: it holds only integers.
        let mut header: libc::cmsghdr = unsafe { mem::zeroed() };
        (header.cmsg_level, header.cmsg_type) = (libc::SOL_SOCKET, libc::SCM_RIGHTS);
        header.cmsg_len = Self::CONTROL_BYTES as _;
        Self { header, fd, process }
    }

    /// Has `call` send or receive it.
    fn pass(&mut self, call: impl Fn(&mut libc::msghdr) -> isize) -> io::Result<()> {
        let mut process = self.process;
        let mut data = libc::iovec { iov_base: (&raw mut process).cast(), iov_len: size_of::<u32>() };
        // SAFETY: it holds only integers and pointers, which may be null.
        let mut message: libc::msghdr = unsafe { mem::zeroed() };
        (message.msg_iov, message.msg_iovlen) = (&raw mut data, 1);
        (message.msg_control, message.msg_controllen) = ((&raw mut *self).cast(), Self::CONTROL_BYTES as _);
        while call(&mut message) < 0 {
            let error = io::Error::last_os_error();
            if error.kind() != io::ErrorKind::Interrupted {
                return Err(error);
            }
        }
        self.process = process;
        Ok(())
    }
}
