//! Messages on standard input and output. It reads them itself, since `lsp-server` gives up at a lone surrogate.

use std::io::{self, BufRead, Read};
use std::thread::{self, JoinHandle};

use lsp_server::{Connection, Message};
use lsp_types::{ExitNotification, Notification};

/// The length of an escape such as `\ud800`.
const ESCAPE_BYTES: usize = 6;

pub struct Threads {
    reader: JoinHandle<io::Result<()>>,
    writer: JoinHandle<io::Result<()>>,
}

/// The connection queues what arrives, so the server can tell whether more messages are waiting.
pub fn connect() -> (Connection, Threads) {
    let (connection, Connection { sender, receiver }) = Connection::memory();
    let reader = thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(message) = read_message(&mut input)? {
            let is_last =
                matches!(&message, Message::Notification(own) if own.method == ExitNotification::METHOD.as_str());
            if sender.send(message).is_err() || is_last {
                break;
            }
        }
        Ok(())
    });
    let writer = thread::spawn(move || {
        for message in receiver {
            message.write(&mut io::stdout().lock())?;
        }
        Ok(())
    });
    (connection, Threads { reader, writer })
}

impl Threads {
    /// Waits until all is written. The connection must have been dropped.
    pub fn join(self) -> io::Result<()> {
        for thread in [self.writer, self.reader] {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        Ok(())
    }
}

fn read_message(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    let mut length = None;
    loop {
        let mut line = String::new();
        if input.read_line(&mut line)? == 0 {
            return Ok(None);
        }
        if line == "\r\n" {
            break;
        }
        let (name, value) = line.split_once(':').ok_or_else(|| io::Error::other(format!("{line:?} is no header")))?;
        if name.eq_ignore_ascii_case("Content-Length") {
            length = value.trim().parse::<u64>().ok();
        }
    }
    let length = length.ok_or_else(|| io::Error::other("a message has no valid `Content-Length`"))?;
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    replace_lone_surrogates(&mut body);
    Ok(Some(serde_json::from_str(&String::from_utf8_lossy(&body))?))
}

/// An editor's text may hold half of a UTF-16 pair, and a Rust string may not. U+FFFD is as wide, so no column moves.
fn replace_lone_surrogates(json: &mut [u8]) {
    let mut index = 0;
    while index < json.len() {
        index += match escaped_unit(json, index) {
            Some(0xd800..=0xdbff) if matches!(escaped_unit(json, index + ESCAPE_BYTES), Some(0xdc00..=0xdfff)) => {
                2 * ESCAPE_BYTES
            }
            Some(0xd800..=0xdfff) => {
                json[index..index + ESCAPE_BYTES].copy_from_slice(br"\ufffd");
                ESCAPE_BYTES
            }
            // An escaped backslash must not be taken for the start of the next escape.
            _ if json[index] == b'\\' => 2,
            _ => 1,
        };
    }
}

fn escaped_unit(json: &[u8], index: usize) -> Option<u16> {
    let digits = json.get(index..index + ESCAPE_BYTES)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
