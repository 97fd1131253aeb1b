//! `sdl lsp`: carries the features of `sdl-ide` over the Language Server Protocol. It never runs a script.

mod client;
mod document;
mod folders;
mod requests;
mod server;
mod to_protocol;
mod transport;

use lsp_server::{Connection, ErrorCode, Message, Response};
use lsp_types::{ExitNotification, InitializeResult, Notification, Request, ServerInfo, ShutdownRequest};
use sdl::{Error, Fault};

use crate::{Caution, Exit};
use client::Client;
use folders::Folders;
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
    let (connection, threads) = transport::connect();
    let server = initialize(&connection, options).map_err(broken)?;
    let exit = main_loop(connection, server).map_err(broken)?;
    threads.join().map_err(|error| broken(error.into()))?;
    Ok(exit)
}

fn initialize(connection: &Connection, options: &Options) -> Result<Server, ProtocolError> {
    let (id, params) = connection.initialize_start()?;
    let client = Client::new(&params["capabilities"]);
    let server_info = ServerInfo { name: "sdl".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
    let result = InitializeResult { capabilities: requests::capabilities(&client), server_info: Some(server_info) };
    let mut result = serde_json::to_value(result)?;
    let folders = serde_json::json!({"supported": true, "changeNotifications": true});
    result["capabilities"]["workspace"]["workspaceFolders"] = folders;
    connection.initialize_finish(id, result)?;
    Ok(Server::new(options.caution.engine(), client, Folders::new(&params)))
}

fn main_loop(connection: Connection, mut server: Server) -> Result<Exit, ProtocolError> {
    let Connection { sender, receiver: inbox } = connection;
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
