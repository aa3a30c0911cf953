//! The server's stdin and stdout as an MCP transport.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rustix::fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl, fstat};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::unix::pipe;
use tokio_util::sync::CancellationToken;

type Reader = Box<dyn AsyncRead + Send + Unpin>;
type Writer = Box<dyn AsyncWrite + Send + Unpin>;

pub struct Stdio {
    lines: AsyncRwTransport<RoleServer, Reader, Writer>,
    ended: CancellationToken,
}

/// Puts the streams' flags back when dropped, for any process that shares them.
pub struct Flags {
    stdin: OFlags,
    stdout: OFlags,
}

impl Stdio {
    /// `ended` is cancelled when the client closes stdin.
    ///
    /// Tokio's own stdio costs two thread hand-offs a message, so pipes and sockets (which Node
    /// gives its children) are polled directly. Files can't be, and terminals must not be.
    pub fn open(ended: CancellationToken) -> io::Result<(Self, Flags)> {
        let flags = Flags { stdin: fcntl_getfl(io::stdin())?, stdout: fcntl_getfl(io::stdout())? };
        let reader: Reader = match pollable(io::stdin().as_fd())? {
            Some(fd) => Box::new(pipe::Receiver::from_owned_fd_unchecked(fd)?),
            None => Box::new(tokio::io::stdin()),
        };
        let writer: Writer = match pollable(io::stdout().as_fd())? {
            Some(fd) => Box::new(pipe::Sender::from_owned_fd_unchecked(fd)?),
            None => Box::new(tokio::io::stdout()),
        };
        Ok((Self { lines: AsyncRwTransport::new(reader, writer), ended }, flags))
    }
}

fn pollable(stream: BorrowedFd) -> io::Result<Option<OwnedFd>> {
    let kind = FileType::from_raw_mode(fstat(stream)?.st_mode);
    if !matches!(kind, FileType::Fifo | FileType::Socket) {
        return Ok(None);
    }
    fcntl_setfl(stream, fcntl_getfl(stream)? | OFlags::NONBLOCK)?;
    stream.try_clone_to_owned().map(Some)
}

impl Drop for Flags {
    fn drop(&mut self) {
        let _ = fcntl_setfl(io::stdin(), self.stdin);
        let _ = fcntl_setfl(io::stdout(), self.stdout);
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.lines.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            match self.lines.receive().await {
                // The server asks nothing, and rmcp quits on an answer that precedes the handshake.
                Some(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) => {}
                Some(message) => return Some(message),
                None => {
                    self.ended.cancel();
                    return None;
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.lines.close().await
    }
}
