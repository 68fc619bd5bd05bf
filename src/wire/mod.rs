//! The byte formats that the host and the demo phone both speak.

pub mod helper;
pub mod shell;
pub mod sync;

use tokio::io::{AsyncRead, AsyncWrite};

pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

/// An open connection to one service of a device.
pub type Stream = Box<dyn Duplex>;

/// Reads `length` bytes, refusing a length that only garbage would claim.
pub async fn read_bytes(
    stream: &mut (impl AsyncRead + Unpin),
    length: usize,
    limit: usize,
) -> std::io::Result<Vec<u8>> {
    if length > limit {
        return Err(garbage("a length past the limit"));
    }
    let mut bytes = vec![0; length];
    tokio::io::AsyncReadExt::read_exact(stream, &mut bytes).await?;
    Ok(bytes)
}

pub fn garbage(what: &str) -> std::io::Error {
    std::io::Error::new(std::io::ErrorKind::InvalidData, format!("the answer holds {what}"))
}
