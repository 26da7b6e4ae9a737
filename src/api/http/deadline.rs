//! A deadline for the last byte of each reply. A client that reads a little now and then is never idle, and
//! would otherwise keep a large reply in memory for as long as it liked.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    time::{Sleep, sleep},
};

/// The time runs from the first write that has to wait, until the flush. hyper flushes once it has
/// written all that it has: a whole reply, or the events of a stream so far.
pub struct WriteDeadline<'a> {
    stream: &'a mut TcpStream,
    longest: Duration,
    deadline: Option<Pin<Box<Sleep>>>,
}

impl<'a> WriteDeadline<'a> {
    pub fn new(stream: &'a mut TcpStream, longest: Duration) -> Self {
        Self { stream, longest, deadline: None }
    }

    fn stream(&mut self) -> Pin<&mut TcpStream> {
        Pin::new(self.stream)
    }
}

impl AsyncWrite for WriteDeadline<'_> {
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let (written, longest) = (self.stream().poll_write_vectored(context, slices), self.longest);
        if written.is_ready() {
            return written;
        }
        ready!(
            self.deadline.get_or_insert_with(|| Box::pin(sleep(longest))).as_mut().poll(context)
        );
        // The kernel then drops what it still holds of the reply.
        self.stream.set_zero_linger()?;
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }

    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    /// Without this, hyper would copy each reply into a buffer of its own.
    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.deadline = None;
        self.stream().poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.stream().poll_shutdown(context)
    }
}

impl AsyncRead for WriteDeadline<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.stream().poll_read(context, buffer)
    }
}
