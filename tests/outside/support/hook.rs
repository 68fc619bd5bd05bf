//! A web server that scripts call, so that a test acts at an exact line of a script and not at a guessed time.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

pub struct Hook {
    address: SocketAddr,
    calls: Arc<Mutex<Vec<String>>>,
    stopped: Arc<AtomicBool>,
}

impl Hook {
    /// `answer` gets the path and how often it was called before. The script waits until it returns.
    pub fn start(answer: impl Fn(&str, usize) -> String + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hook = Self { address: listener.local_addr().unwrap(), calls: Arc::default(), stopped: Arc::default() };
        let (calls, stopped, answer) = (hook.calls.clone(), hook.stopped.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !stopped.load(Ordering::SeqCst)) {
                let (calls, answer) = (calls.clone(), answer.clone());
                std::thread::spawn(move || serve(&stream, &calls, &*answer));
            }
        });
        hook
    }

    /// One that only counts: it answers with how often the path was called before.
    pub fn counting() -> Self {
        Self::start(|_, before| before.to_string())
    }

    /// The Rhai expression that calls `path`, which may hold `${…}`. Its `.text` is the answer.
    pub fn call(&self, path: &str) -> String {
        format!("http_get(`http://{}/{path}`, #{{timeout: 300}})", self.address)
    }

    pub fn calls(&self) -> Vec<String> {
        self.calls.lock().unwrap().clone()
    }
}

fn serve(mut stream: &TcpStream, calls: &Mutex<Vec<String>>, answer: &dyn Fn(&str, usize) -> String) {
    let head: Vec<_> =
        BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)?.strip_prefix('/')) else { return };
    let before = {
        let mut calls = calls.lock().unwrap();
        calls.push(path.to_owned());
        calls.iter().filter(|call| *call == path).count() - 1
    };
    let body = answer(path, before);
    _ = write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{body}", body.len());
}

impl Drop for Hook {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // Wakes the thread that waits to accept.
        _ = TcpStream::connect(self.address);
    }
}
