//! `sdl lsp`: a language server on the real checker. It never runs a script.

mod complete;
mod context;
mod diagnostics;
mod document;
mod navigate;
mod outline;

use std::collections::BTreeMap;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use sdl::analysis::{Analysis, analyse};
use sdl::{Engine, Error, Fault};
use serde_json::{Value as Json, json};

use crate::{Caution, Exit};
use document::Document;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    caution: Caution,
    /// Some clients pass this. There is no other way to talk to the server
    #[arg(long, hide = true)]
    stdio: bool,
}

struct Server {
    engine: Engine,
    /// By their URIs.
    documents: BTreeMap<String, Document>,
}

pub fn serve(options: &Options) -> Result<Exit, Error> {
    let (connection, threads) = Connection::stdio();
    let server = Server { engine: options.caution.engine(), documents: BTreeMap::new() };
    let has_shut_down =
        server.converse(&connection).map_err(|error| Fault::from(format!("the editor broke the protocol: {error}")))?;
    drop(connection);
    _ = threads.join();
    Ok(if has_shut_down { Exit::Passed } else { Exit::Failed })
}

impl Server {
    fn converse(mut self, connection: &Connection) -> Result<bool, Box<dyn std::error::Error>> {
        let capabilities = json!({
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": true, "change": 1, "save": true},
            "completionProvider": {"triggerCharacters": [".", "(", "\""]},
            "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
            "hoverProvider": true,
            "definitionProvider": true,
            "documentSymbolProvider": true,
        });
        let info = json!({"name": "sdl", "version": env!("CARGO_PKG_VERSION")});
        connection.initialize_finish(
            connection.initialize_start()?.0,
            json!({"capabilities": capabilities, "serverInfo": info}),
        )?;
        let publish = |uri: &str, version: Json, diagnostics: Vec<Json>| {
            let params = json!({"uri": uri, "version": version, "diagnostics": diagnostics});
            connection.sender.send(Notification::new("textDocument/publishDiagnostics".into(), params).into())
        };
        for message in &connection.receiver {
            match message {
                Message::Request(request) if connection.handle_shutdown(&request)? => return Ok(true),
                Message::Request(request) => connection.sender.send(self.answer(request).into())?,
                Message::Notification(Notification { method, .. }) if method == "exit" => break,
                Message::Notification(Notification { method, params }) => {
                    self.take(&method, &params).map_or(Ok(()), |closed| publish(closed, Json::Null, Vec::new()))?
                }
                Message::Response(_) => {}
            }
            // While the user types faster than this checks, only the newest text is worth it.
            let stale = self.documents.iter_mut().filter(|_| connection.receiver.is_empty());
            for uri in stale
                .filter_map(|(uri, document)| std::mem::take(&mut document.is_stale).then(|| uri.clone()))
                .collect::<Vec<_>>()
            {
                publish(&uri, self.documents[&uri].version.clone(), self.diagnostics(&self.documents[&uri]))?;
            }
        }
        Ok(false)
    }

    /// Gives the URI of a document that it has closed.
    fn take<'a>(&mut self, method: &str, params: &'a Json) -> Option<&'a str> {
        let (uri, version) = (params["textDocument"]["uri"].as_str()?, &params["textDocument"]["version"]);
        // Any document with a `use` may use this one.
        self.documents.values_mut().for_each(|document| document.is_stale |= document.text.contains("use"));
        let text = match method {
            "textDocument/didOpen" => &params["textDocument"]["text"],
            "textDocument/didChange" => &params["contentChanges"].as_array()?.last()?["text"],
            "textDocument/didClose" => return self.documents.remove(uri).map(|_| uri),
            _ => return None,
        };
        self.documents.insert(uri.into(), Document::new(uri, text.as_str()?, version.clone()));
        None
    }

    fn answer(&self, Request { id, method, params }: Request) -> Response {
        let answer: fn(&Self, &Document, &Json) -> Option<Json> = match &*method {
            "textDocument/completion" => Self::complete,
            "textDocument/signatureHelp" => Self::signature,
            "textDocument/hover" => Self::hover,
            "textDocument/definition" => Self::definition,
            "textDocument/codeAction" => Self::fixes,
            "textDocument/documentSymbol" => |_, document, _| Some(outline::of(document)),
            _ => {
                return Response::new_err(
                    id,
                    ErrorCode::MethodNotFound as i32,
                    format!("there is no method `{method}`"),
                );
            }
        };
        let document = params["textDocument"]["uri"].as_str().and_then(|uri| self.documents.get(uri));
        Response::new_ok(id, document.and_then(|document| answer(self, document, &params)))
    }

    /// `text` is the document's, perhaps mended.
    fn analyse(&self, document: &Document, text: &str, offset: Option<usize>) -> Analysis {
        let text_of = |path: &str| self.open_at(path).map(|document| &*document.text);
        analyse(&self.engine, &document.path, text, offset.map(|offset| offset as u32), &text_of)
    }

    fn open_at(&self, full_path: &str) -> Option<&Document> {
        self.documents.values().find(|document| document.full_path == full_path)
    }
}
