//! The open documents, and which of them need their diagnostics published again.

use std::collections::BTreeMap;

use lsp_server::Notification;
use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, DidSaveTextDocumentParams,
    LogMessageNotification, LogMessageParams, LspNotificationMethod, MessageType, PublishDiagnosticsNotification,
    PublishDiagnosticsParams, Uri,
};
use sdl::Engine;
use sdl_ide::{Scenario, Workspace};
use serde_json::from_value;

use super::client::Client;
use super::document::Document;
use super::folders::{Folders, read_script};
use super::to_protocol;

pub struct Server {
    engine: Engine,
    pub client: Client,
    folders: Folders,
    /// By the text of their URIs.
    documents: BTreeMap<String, Document>,
    /// The documents whose diagnostics are out of date, the most urgent last.
    stale: Vec<Uri>,
}

impl Server {
    pub fn new(engine: Engine, client: Client, folders: Folders) -> Self {
        Self { engine, client, folders, documents: BTreeMap::new(), stale: Vec::new() }
    }

    pub fn document(&self, uri: &Uri) -> Option<&Document> {
        self.documents.get(&uri.0)
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.values()
    }

    pub fn scenario<'a>(&'a self, document: &'a Document) -> Scenario<'a> {
        let open_files = self.documents().map(|open| &open.file).collect();
        Scenario { engine: &self.engine, file: &document.file, open_files }
    }

    /// Reads the disk anew, since the server is not told when a file that is not open changes.
    pub fn workspace(&self, current: &Document) -> Workspace<'_> {
        let mut files = vec![current.file.clone()];
        files.extend(self.documents().map(|open| open.file.clone()));
        files.extend(self.folders.scripts(current.file.path.as_ref()));
        Workspace::new(&self.engine, files, read_script)
    }

    /// Acts on a notification. One that is malformed cannot be answered, so the error is a line for the editor's log.
    pub fn notify(&mut self, Notification { method, params }: Notification) -> Result<(), Notification> {
        let result = match LspNotificationMethod::from(method.as_str()) {
            LspNotificationMethod::TextDocumentDidOpen => from_value(params).map(|params| self.open(params)),
            LspNotificationMethod::TextDocumentDidChange => from_value(params).map(|params| self.change(params)),
            LspNotificationMethod::TextDocumentDidSave => from_value(params).map(|params| self.save(params)),
            LspNotificationMethod::TextDocumentDidClose => from_value(params).map(|params| self.close(params)),
            LspNotificationMethod::WorkspaceDidChangeWorkspaceFolders => {
                self.folders.change(&params);
                Ok(())
            }
            _ => Ok(()),
        };
        result.map_err(|error| {
            let message = format!("a malformed `{method}` is ignored: {error}");
            notification::<LogMessageNotification>(LogMessageParams { kind: MessageType::Error, message })
        })
    }

    /// Checks the most urgent of the stale documents, if there is one.
    pub fn next_diagnostics(&mut self) -> Option<Notification> {
        let uri = self.stale.pop()?;
        // A document that has been closed gets an empty list, which clears its diagnostics.
        let mut params = PublishDiagnosticsParams { uri: uri.clone(), version: None, diagnostics: Vec::new() };
        if let Some(document) = self.document(&uri) {
            let report = sdl_ide::diagnostics(&self.scenario(document));
            params.version = self.client.diagnostic_versions.then_some(document.version);
            params.diagnostics =
                report.diagnostics.iter().map(|found| to_protocol::diagnostic(self, document, found)).collect();
            self.documents.get_mut(&uri.0)?.used = report.used;
        }
        Some(notification::<PublishDiagnosticsNotification>(params))
    }

    fn open(&mut self, params: DidOpenTextDocumentParams) {
        let item = params.text_document;
        let document = Document::new(item.uri, &item.text, item.version, self.client.encoding);
        self.mark_changed(&document);
        self.documents.insert(document.uri.to_string(), document);
    }

    fn change(&mut self, params: DidChangeTextDocumentParams) {
        let uri = params.text_document.text_document_identifier.uri;
        let Some(mut document) = self.documents.remove(&uri.0) else { return };
        document.version = params.text_document.version;
        for change in params.content_changes {
            document.apply(change);
        }
        self.mark_changed(&document);
        self.documents.insert(uri.0, document);
    }

    fn save(&mut self, params: DidSaveTextDocumentParams) {
        // Saving may make a file that another has looked for in vain, under any path.
        self.mark_stale(params.text_document.uri, |other| !other.used.is_empty());
    }

    fn close(&mut self, params: DidCloseTextDocumentParams) {
        if let Some(document) = self.documents.remove(&params.text_document.uri.0) {
            self.mark_changed(&document);
        }
    }

    fn mark_changed(&mut self, document: &Document) {
        self.mark_stale(document.uri.clone(), |other| other.used.contains(&document.file.full_path));
    }

    /// Marks a document as the most urgent, and those that depend on it as the next.
    fn mark_stale(&mut self, uri: Uri, depends_on_it: impl Fn(&Document) -> bool) {
        let mut uris: Vec<_> =
            self.documents().filter(|other| depends_on_it(other)).map(|other| other.uri.clone()).collect();
        uris.push(uri);
        for uri in uris {
            self.stale.retain(|stale| *stale != uri);
            self.stale.push(uri);
        }
    }
}

fn notification<N: lsp_types::Notification>(params: N::Params) -> Notification {
    Notification::new(N::METHOD.into(), params)
}
