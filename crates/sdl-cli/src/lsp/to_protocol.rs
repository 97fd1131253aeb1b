//! Turns the results of `sdl-ide` into the protocol's types.

use lsp_types as lsp;
use sdl_ide::{CompletionKind, Completions, Diagnostic, Fix, Hover, Location, SignatureHelp, Symbol, SymbolKind};

use super::document::{Document, utf16_length};
use super::server::Server;

pub fn diagnostic(server: &Server, document: &Document, diagnostic: &Diagnostic) -> lsp::Diagnostic {
    let severity = if diagnostic.is_error { lsp::DiagnosticSeverity::Error } else { lsp::DiagnosticSeverity::Warning };
    let notes = diagnostic.notes.iter().map(|note| lsp::DiagnosticRelatedInformation {
        location: location(server, document, &note.location),
        message: note.message.clone(),
    });
    lsp::Diagnostic {
        range: document.range(&diagnostic.bytes),
        severity: Some(severity),
        source: Some("sdl".into()),
        message: diagnostic.message.clone().into(),
        related_information: Some(notes.collect()),
        ..Default::default()
    }
}

pub fn quick_fix(server: &Server, document: &Document, mended: &Diagnostic, fix: &Fix) -> lsp::CodeAction {
    let edit = lsp::TextEdit::new(document.range(&mended.bytes), fix.text.clone());
    let changes = [(document.uri.clone(), vec![edit])];
    lsp::CodeAction {
        title: fix.title.clone(),
        kind: Some(lsp::CodeActionKind::QuickFix),
        is_preferred: Some(mended.fixes.len() == 1),
        diagnostics: Some(vec![diagnostic(server, document, mended)]),
        edit: Some(lsp::WorkspaceEdit { changes: Some(changes.into()), ..Default::default() }),
        ..Default::default()
    }
}

/// `current` is the document that was asked about. It comes first, since one file may be open under two URIs.
pub fn location(server: &Server, current: &Document, location: &Location) -> lsp::Location {
    let mut open = std::iter::once(current).chain(server.documents());
    if let Some(document) = open.find(|document| document.file.full_path == location.full_path) {
        return lsp::Location::new(document.uri.clone(), document.range(&location.bytes));
    }
    // An editor does not count the byte order mark of a file that it opens.
    let text = location.text.trim_start_matches('\u{feff}');
    let mark_length = location.text.len() - text.len();
    let bytes = location.bytes.start.saturating_sub(mark_length)..location.bytes.end.saturating_sub(mark_length);
    let document = Document::on_disk(&location.full_path, text);
    lsp::Location::new(document.uri.clone(), document.range(&bytes))
}

pub fn completions(document: &Document, completions: Completions) -> Vec<lsp::CompletionItem> {
    let range = document.range(&completions.replaced);
    let items = completions.items.into_iter().enumerate().map(|(index, item)| lsp::CompletionItem {
        text_edit: Some(lsp::TextEdit::new(range, item.text()).into()),
        label: item.label,
        kind: Some(completion_kind(item.kind)),
        detail: Some(item.detail),
        documentation: Some(item.doc.into()),
        // An editor would otherwise sort them by their labels.
        sort_text: Some(format!("{index:06}")),
        ..Default::default()
    });
    items.collect()
}

fn completion_kind(kind: CompletionKind) -> lsp::CompletionItemKind {
    match kind {
        CompletionKind::Variable => lsp::CompletionItemKind::Variable,
        CompletionKind::Field => lsp::CompletionItemKind::Field,
        CompletionKind::Function => lsp::CompletionItemKind::Function,
        CompletionKind::Method => lsp::CompletionItemKind::Method,
        CompletionKind::Type => lsp::CompletionItemKind::Class,
        CompletionKind::Parameter => lsp::CompletionItemKind::Property,
        CompletionKind::Choice => lsp::CompletionItemKind::EnumMember,
        CompletionKind::Unit => lsp::CompletionItemKind::Unit,
        CompletionKind::Keyword => lsp::CompletionItemKind::Keyword,
    }
}

pub fn signature_help(help: SignatureHelp) -> lsp::SignatureHelp {
    // An index past the last parameter makes an editor highlight none.
    let active = help.active.unwrap_or(help.parameters.len()) as u32;
    let column = |offset: usize| utf16_length(&help.text[..offset]);
    let parameters = help.parameters.into_iter().map(|parameter| lsp::ParameterInformation {
        label: (column(parameter.bytes.start), column(parameter.bytes.end)).into(),
        documentation: Some(parameter.doc.into()),
    });
    let signature = lsp::SignatureInformation {
        parameters: Some(parameters.collect()),
        label: help.text,
        documentation: Some(help.doc.into()),
        active_parameter: None,
    };
    lsp::SignatureHelp { signatures: vec![signature], active_signature: None, active_parameter: Some(active.into()) }
}

pub fn hover(document: &Document, hover: &Hover) -> lsp::Hover {
    let mut markdown = format!("```sdl\n{}\n```\n{}\n", hover.declaration, hover.doc);
    for parameter in &hover.parameters {
        markdown += &format!("\n- `{parameter}` {}", parameter.description().replace('\n', " "));
    }
    let contents = lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value: markdown.trim_end().into() };
    lsp::Hover { contents: contents.into(), range: Some(document.range(&hover.bytes)) }
}

pub fn symbols(document: &Document, outline: Vec<Symbol>) -> Vec<lsp::DocumentSymbol> {
    #[expect(deprecated, reason = "the struct has no default, so its field `deprecated` must be named")]
    let symbol = |symbol: Symbol| lsp::DocumentSymbol {
        name: symbol.name,
        kind: symbol_kind(symbol.kind),
        range: document.range(&symbol.bytes),
        selection_range: document.range(&symbol.name_bytes),
        children: Some(symbols(document, symbol.members)),
        detail: None,
        tags: None,
        deprecated: None,
    };
    outline.into_iter().map(symbol).collect()
}

fn symbol_kind(kind: SymbolKind) -> lsp::SymbolKind {
    match kind {
        SymbolKind::Param => lsp::SymbolKind::Constant,
        SymbolKind::Variable => lsp::SymbolKind::Variable,
        SymbolKind::Function => lsp::SymbolKind::Function,
        SymbolKind::Type => lsp::SymbolKind::Class,
        SymbolKind::Field => lsp::SymbolKind::Field,
        SymbolKind::Method => lsp::SymbolKind::Method,
        SymbolKind::Handler => lsp::SymbolKind::Event,
    }
}
