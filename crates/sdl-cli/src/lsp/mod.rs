//! `sdl lsp`: carries the features of `sdl-ide` over the Language Server Protocol. It never runs a script.

mod document;
mod requests;
mod server;
mod to_protocol;

use std::sync::mpsc;

use lsp_server::{Connection, ErrorCode, Message, Response};
use lsp_types::{ExitNotification, InitializeResult, Notification, Request, ServerInfo, ShutdownRequest};
use sdl::{Error, Fault};

use crate::{Caution, Exit};
use server::Server;

type ProtocolError = Box<dyn std::error::Error>;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    caution: Caution,
    /// Some clients pass this. There is no other way to talk to the server
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn serve(options: &Options) -> Result<Exit, Error> {
    let broken = |error: ProtocolError| Fault::from(format!("the editor broke the protocol: {error}"));
    let (connection, threads) = Connection::stdio();
    initialize(&connection).map_err(broken)?;
    let exit = main_loop(connection, Server::new(options.caution.engine())).map_err(broken)?;
    threads.join().map_err(|error| broken(error.into()))?;
    Ok(exit)
}

fn initialize(connection: &Connection) -> Result<(), ProtocolError> {
    let (id, _) = connection.initialize_start()?;
    let server_info = ServerInfo { name: "sdl".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
    let result = InitializeResult { capabilities: requests::capabilities(), server_info: Some(server_info) };
    Ok(connection.initialize_finish(id, serde_json::to_value(result)?)?)
}

fn main_loop(connection: Connection, mut server: Server) -> Result<Exit, ProtocolError> {
    let Connection { sender, receiver } = connection;
    // The connection holds one message at a time. A queue of our own can tell whether more are waiting.
    let (queue, inbox) = mpsc::channel();
    std::thread::spawn(move || {
        for message in receiver {
            _ = queue.send(message);
        }
    });

    let mut has_shut_down = false;
    loop {
        let message = if let Ok(waiting) = inbox.try_recv() {
            waiting
        } else if !has_shut_down && let Some(diagnostics) = server.next_diagnostics() {
            // Checking waits for an empty queue, so that fast typing has only its newest text checked.
            sender.send(diagnostics.into())?;
            continue;
        } else if let Ok(next) = inbox.recv() {
            next
        } else {
            break;
        };
        match message {
            Message::Request(request) if has_shut_down => {
                let refusal = "the server has been shut down".into();
                sender.send(Response::new_err(request.id, ErrorCode::InvalidRequest as i32, refusal).into())?;
            }
            Message::Request(request) if request.method == ShutdownRequest::METHOD.as_str() => {
                has_shut_down = true;
                sender.send(Response::new_ok(request.id, ()).into())?;
            }
            Message::Request(request) => sender.send(requests::answer(&server, request).into())?,
            Message::Notification(notification) if notification.method == ExitNotification::METHOD.as_str() => break,
            Message::Notification(notification) => {
                if let Err(complaint) = server.notify(notification) {
                    sender.send(complaint.into())?;
                }
            }
            Message::Response(_) => {}
        }
    }
    // The protocol asks for a failure if the editor ends the server without a `shutdown`.
    Ok(if has_shut_down { Exit::Passed } else { Exit::Failed })
}
