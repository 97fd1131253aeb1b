//! The requests that the server answers. Each has a capability, a line in [`answer`] and a function here.

use lsp_server::{ErrorCode, Request, RequestId, Response};
use lsp_types as lsp;
use lsp_types::LspRequestMethod as Method;
use sdl_ide::Trigger;

use super::client::Client;
use super::document::{Document, Encoding};
use super::server::Server;
use super::to_protocol;

pub fn capabilities(client: &Client) -> lsp::ServerCapabilities {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    let sync = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(lsp::TextDocumentSyncKind::Full),
        save: Some(true.into()),
        ..Default::default()
    };
    let completion = lsp::CompletionOptions { trigger_characters: characters(".(\""), ..Default::default() };
    let signature_help = lsp::SignatureHelpOptions { trigger_characters: characters("(,"), ..Default::default() };
    let code_actions =
        lsp::CodeActionOptions { code_action_kinds: Some(vec![lsp::CodeActionKind::QuickFix]), ..Default::default() };
    let rename = if client.prepare_rename {
        lsp::RenameOptions { prepare_provider: Some(true), ..Default::default() }.into()
    } else {
        true.into()
    };
    let encoding = match client.encoding {
        Encoding::Utf8 => lsp::PositionEncodingKind::UTF8,
        Encoding::Utf16 => lsp::PositionEncodingKind::UTF16,
        Encoding::Utf32 => lsp::PositionEncodingKind::UTF32,
    };
    lsp::ServerCapabilities {
        position_encoding: Some(encoding),
        text_document_sync: Some(sync.into()),
        completion_provider: Some(completion),
        signature_help_provider: Some(signature_help),
        code_action_provider: client.code_action_literals.then(|| code_actions.into()),
        document_formatting_provider: Some(true.into()),
        references_provider: Some(true.into()),
        rename_provider: Some(rename),
        hover_provider: Some(true.into()),
        definition_provider: Some(true.into()),
        document_symbol_provider: Some(true.into()),
        ..Default::default()
    }
}

pub fn answer(server: &Server, Request { id, method, params }: Request) -> Response {
    let call = Call { server, id, params };
    match Method::from(method.as_str()) {
        Method::TextDocumentCompletion => call.answer::<lsp::CompletionRequest>(completion),
        Method::TextDocumentSignatureHelp => call.answer::<lsp::SignatureHelpRequest>(signature_help),
        Method::TextDocumentCodeAction => call.answer::<lsp::CodeActionRequest>(code_actions),
        Method::TextDocumentHover => call.answer::<lsp::HoverRequest>(hover),
        Method::TextDocumentDefinition => call.answer::<lsp::DefinitionRequest>(definition),
        Method::TextDocumentDocumentSymbol => call.answer::<lsp::DocumentSymbolRequest>(symbols),
        Method::TextDocumentFormatting => call.answer::<lsp::DocumentFormattingRequest>(formatting),
        Method::TextDocumentReferences => call.answer::<lsp::ReferencesRequest>(references),
        Method::TextDocumentPrepareRename => call.answer_or_refuse::<lsp::PrepareRenameRequest>(prepare_rename),
        Method::TextDocumentRename => call.answer_or_refuse::<lsp::RenameRequest>(rename),
        _ => Response::new_err(call.id, ErrorCode::MethodNotFound as i32, format!("there is no method `{method}`")),
    }
}

/// A request whose parameters have yet to be read.
struct Call<'a> {
    server: &'a Server,
    id: RequestId,
    params: serde_json::Value,
}

impl Call<'_> {
    fn answer<R: lsp::Request>(self, handler: fn(&Server, R::Params) -> R::Result) -> Response {
        self.answer_or_refuse::<R>(|server, params| Ok(handler(server, params)))
    }

    /// The editor shows the reason for a refusal to the user.
    fn answer_or_refuse<R: lsp::Request>(
        self,
        handler: impl FnOnce(&Server, R::Params) -> Result<R::Result, String>,
    ) -> Response {
        match serde_json::from_value(self.params).map(|params| handler(self.server, params)) {
            Ok(Ok(result)) => Response::new_ok(self.id, result),
            Ok(Err(reason)) => Response::new_err(self.id, ErrorCode::RequestFailed as i32, reason),
            Err(error) => {
                let message = format!("the parameters of `{}` are malformed: {error}", R::METHOD);
                Response::new_err(self.id, ErrorCode::InvalidParams as i32, message)
            }
        }
    }
}

/// The document that a request is about and the offset in it, if that document is open.
fn place(server: &Server, params: lsp::TextDocumentPositionParams) -> Option<(&Document, usize)> {
    let document = server.document(&params.text_document.uri)?;
    Some((document, document.offset(params.position)))
}

fn completion(server: &Server, params: lsp::CompletionParams) -> Option<lsp::CompletionResponse> {
    let (document, offset) = place(server, params.text_document_position_params)?;
    let follows_a_trigger = params.context.is_some_and(|context| context.trigger_character.is_some());
    let trigger = if follows_a_trigger { Trigger::Punctuation } else { Trigger::User };
    let completions = sdl_ide::completions(&server.scenario(document), &document.file.text, offset, trigger);
    Some(to_protocol::completions(&server.client, document, completions).into())
}

fn signature_help(server: &Server, params: lsp::SignatureHelpParams) -> Option<lsp::SignatureHelp> {
    let (document, offset) = place(server, params.text_document_position_params)?;
    let help = sdl_ide::signature_help(&server.scenario(document), &document.file.text, offset)?;
    Some(to_protocol::signature_help(&server.client, help))
}

fn code_actions(server: &Server, params: lsp::CodeActionParams) -> Option<Vec<lsp::CodeActionResponse>> {
    let document = server.document(&params.text_document.uri)?;
    if !server.client.code_action_literals {
        return None;
    }
    let selected = document.bytes(params.range);
    let mut actions = Vec::new();
    for diagnostic in sdl_ide::diagnostics(&server.scenario(document)).diagnostics {
        if diagnostic.bytes.start <= selected.end && selected.start <= diagnostic.bytes.end {
            for fix in &diagnostic.fixes {
                actions.push(to_protocol::quick_fix(server, document, &diagnostic, fix).into());
            }
        }
    }
    Some(actions)
}

fn hover(server: &Server, params: lsp::HoverParams) -> Option<lsp::Hover> {
    let (document, offset) = place(server, params.text_document_position_params)?;
    let hover = sdl_ide::hover(&server.scenario(document), offset)?;
    Some(to_protocol::hover(&server.client, document, &hover))
}

fn definition(server: &Server, params: lsp::DefinitionParams) -> Option<lsp::DefinitionResponse> {
    let (document, offset) = place(server, params.text_document_position_params)?;
    let location = sdl_ide::definition(&server.scenario(document), offset)?;
    Some(lsp::Definition::from(to_protocol::location(server, document, &location)).into())
}

fn symbols(server: &Server, params: lsp::DocumentSymbolParams) -> Option<lsp::DocumentSymbolResponse> {
    let document = server.document(&params.text_document.uri)?;
    Some(to_protocol::symbols(&server.client, document, sdl_ide::outline(&document.file.text)))
}

/// The language has one layout, so the editor's options are not read.
fn formatting(server: &Server, params: lsp::DocumentFormattingParams) -> Option<Vec<lsp::TextEdit>> {
    let document = server.document(&params.text_document.uri)?;
    let text = &*document.file.text;
    let formatted = sdl_ide::format(text)?;
    if formatted == text {
        return Some(Vec::new());
    }
    Some(vec![lsp::TextEdit::new(document.range(&(0..text.len())), formatted)])
}

fn references(server: &Server, params: lsp::ReferenceParams) -> Option<Vec<lsp::Location>> {
    let (document, offset) = place(server, params.text_document_position_params)?;
    let workspace = server.workspace(document);
    let found = sdl_ide::references(&workspace, &document.file.full_path, offset, params.context.include_declaration);
    Some(to_protocol::locations(server, document, &found))
}

fn prepare_rename(
    server: &Server,
    params: lsp::PrepareRenameParams,
) -> Result<Option<lsp::PrepareRenameResult>, String> {
    let Some((document, offset)) = place(server, params.text_document_position_params) else { return Ok(None) };
    let bytes = sdl_ide::renamable_name(&server.workspace(document), &document.file.full_path, offset)?;
    Ok(Some(document.range(&bytes).into()))
}

fn rename(server: &Server, params: lsp::RenameParams) -> Result<Option<lsp::WorkspaceEdit>, String> {
    let Some((document, offset)) = place(server, params.text_document_position_params) else { return Ok(None) };
    let names = sdl_ide::rename(&server.workspace(document), &document.file.full_path, offset, &params.new_name)?;
    let places = to_protocol::locations(server, document, &names);
    Ok(Some(to_protocol::replacement(server, &places, &params.new_name)))
}
