//! `sdl lsp`: a language server on the real checker. It never runs a script.

mod complete;
mod context;
mod diagnostics;
mod document;
mod navigate;
mod outline;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc;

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
    /// The URIs of those whose diagnostics are still to be published, the most urgent last.
    stale: Vec<String>,
}

pub fn serve(options: &Options) -> Result<Exit, Error> {
    let (connection, threads) = Connection::stdio();
    let server = Server { engine: options.caution.engine(), documents: BTreeMap::new(), stale: Vec::new() };
    let broken = |error: &dyn std::fmt::Display| Fault::from(format!("the editor broke the protocol: {error}"));
    let has_shut_down = server.converse(connection).map_err(|error| broken(&error))?;
    threads.join().map_err(|error| broken(&error))?;
    Ok(if has_shut_down { Exit::Passed } else { Exit::Failed })
}

impl Server {
    fn converse(mut self, connection: Connection) -> Result<bool, Box<dyn std::error::Error>> {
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

        // The connection holds one message at a time, so it cannot tell whether more are waiting.
        let (Connection { sender, receiver }, (queue, inbox)) = (connection, mpsc::channel());
        std::thread::spawn(move || receiver.iter().all(|message| queue.send(message).is_ok()));
        let mut has_shut_down = false;
        loop {
            // While the user types faster than this checks, only the newest text is worth it.
            let message = match inbox.try_recv() {
                Ok(message) => Some(message),
                Err(_) => match self.stale.pop() {
                    Some(uri) => {
                        sender.send(self.publication(&uri).into())?;
                        continue;
                    }
                    None => inbox.recv().ok(),
                },
            };
            match message {
                None => return Ok(has_shut_down),
                Some(Message::Notification(Notification { method, .. })) if method == "exit" => {
                    return Ok(has_shut_down);
                }
                Some(Message::Request(Request { id, .. })) if has_shut_down => {
                    let refusal = "the server has been shut down".into();
                    sender.send(Response::new_err(id, ErrorCode::InvalidRequest as i32, refusal).into())?;
                }
                Some(Message::Request(Request { id, method, .. })) if method == "shutdown" => {
                    has_shut_down = true;
                    self.stale.clear();
                    sender.send(Response::new_ok(id, ()).into())?;
                }
                Some(Message::Request(request)) => sender.send(self.answer(request).into())?,
                Some(Message::Notification(Notification { method, params })) if !has_shut_down => {
                    self.take(&method, &params);
                }
                Some(_) => {}
            }
        }
    }

    /// A notification has no answer, so one that is malformed is dropped.
    fn take(&mut self, method: &str, params: &Json) -> Option<()> {
        let (uri, version) = (params["textDocument"]["uri"].as_str()?, &params["textDocument"]["version"]);
        let document = |text: &Json| Some(Document::new(uri, text.as_str()?, version.clone()));
        let (is_saved, mut path) = (method == "textDocument/didSave", None);
        let newer = match method {
            "textDocument/didOpen" => Some(document(&params["textDocument"]["text"])?),
            "textDocument/didChange" => Some(document(&params["contentChanges"].as_array()?.last()?["text"])?),
            "textDocument/didClose" => {
                path = Some(self.documents.remove(uri)?.full_path);
                None
            }
            _ if is_saved => None,
            _ => return None,
        };
        if let Some(newer) = newer {
            path = Some(newer.full_path.clone());
            self.documents.insert(uri.into(), newer);
        }
        // Saving may make a file that another had looked for in vain, by any path.
        let users =
            self.documents.values().filter(|user| user.used.iter().any(|used| is_saved || Some(used) == path.as_ref()));
        for uri in users.map(|user| user.uri.as_str()).chain([uri]) {
            self.stale.retain(|stale| stale != uri);
            self.stale.push(uri.into());
        }
        Some(())
    }

    /// A document that has been closed has no diagnostics.
    fn publication(&mut self, uri: &str) -> Notification {
        let mut params = json!({"uri": uri, "diagnostics": []});
        if let Some(document) = self.documents.get(uri) {
            let (analysis, used) = self.analyse_noting_uses(document, &document.text, None);
            params["diagnostics"] = self.diagnostics(document, &analysis);
            params["version"] = document.version.clone();
            self.documents.entry(uri.into()).and_modify(|document| document.used = used);
        }
        Notification { method: "textDocument/publishDiagnostics".into(), params }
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
        let places = match &*method {
            "textDocument/documentSymbol" => vec![],
            "textDocument/codeAction" => vec![&params["range"]["start"], &params["range"]["end"]],
            _ => vec![&params["position"]],
        };
        let has_places = places.iter().all(|place| place["line"].is_u64() && place["character"].is_u64());
        let Some(uri) = params["textDocument"]["uri"].as_str().filter(|_| has_places) else {
            let message = format!("`{method}` lacks its document, or its place in it");
            return Response::new_err(id, ErrorCode::InvalidParams as i32, message);
        };
        let document = self.documents.get(uri);
        Response::new_ok(id, document.and_then(|document| answer(self, document, &params)))
    }

    /// `text` is the document's, perhaps mended.
    fn analyse(&self, document: &Document, text: &str, offset: Option<usize>) -> Analysis {
        self.analyse_noting_uses(document, text, offset).0
    }

    /// Also gives the full paths of the files that it looked for.
    fn analyse_noting_uses(
        &self,
        document: &Document,
        text: &str,
        offset: Option<usize>,
    ) -> (Analysis, BTreeSet<String>) {
        let used = RefCell::new(BTreeSet::new());
        let text_of = |path: &str| {
            used.borrow_mut().insert(path.to_owned());
            self.open_at(path).map(|document| &*document.text)
        };
        let analysis = analyse(&self.engine, &document.path, text, offset.map(|offset| offset as u32), &text_of);
        (analysis, used.take())
    }

    fn open_at(&self, full_path: &str) -> Option<&Document> {
        self.documents.values().find(|document| document.full_path == full_path)
    }
}
