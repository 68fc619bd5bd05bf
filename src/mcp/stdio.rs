//! MCP over standard input and output. Unlike rmcp's own transport, it answers a line that it cannot read.

use crate::loopback::{LARGEST_REQUEST, too_large};
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ErrorData, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use std::io::{self, BufRead, Read, Write};
use tokio::sync::mpsc;

pub struct Stdio(mpsc::Receiver<ClientJsonRpcMessage>);

impl Stdio {
    pub fn open() -> Self {
        let (sender, messages) = mpsc::channel(16);
        std::thread::spawn(move || read_all(&mut io::stdin().lock(), &sender));
        Self(messages)
    }
}

fn write(message: &impl serde::Serialize) -> io::Result<()> {
    io::stdout().lock().write_all(&[serde_json::to_vec(message)?, vec![b'\n']].concat())
}

fn read_all(input: &mut impl BufRead, messages: &mpsc::Sender<ClientJsonRpcMessage>) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        if input.take(LARGEST_REQUEST as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let (id, error) = if line.len() > LARGEST_REQUEST {
            if !line.ends_with(b"\n") {
                input.skip_until(b'\n')?;
            }
            (early_id(&line), ErrorData::invalid_request(too_large(), None))
        } else if line.trim_ascii().is_empty() {
            continue;
        } else {
            match serde_json::from_slice::<Value>(&line).map(|json| (json["id"].clone(), serde_json::from_value(json)))
            {
                Ok((_, Ok(message))) => match messages.blocking_send(message) {
                    Ok(()) => continue,
                    Err(_) => return Ok(()),
                },
                Ok((id, Err(_))) => (id, ErrorData::invalid_request("This is not a JSON-RPC 2.0 message of MCP", None)),
                Err(cause) => {
                    (Value::Null, ErrorData::parse_error(format!("The line is not valid JSON: {cause}"), None))
                }
            }
        };
        write(&json!({"jsonrpc": "2.0", "id": id, "error": error}))?;
    }
}

/// The id of a request that was cut off, if it stands before the parameters.
fn early_id(start: &[u8]) -> Value {
    let before = &start[..memchr::memmem::find(start, b"\"params\"").unwrap_or(0)];
    serde_json::from_slice::<Value>(&[before, b"\"params\":0}"].concat()).map_or(Value::Null, |head| head["id"].clone())
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(write(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
