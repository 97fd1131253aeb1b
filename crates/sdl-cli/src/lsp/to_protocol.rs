//! Turns the results of `sdl-ide` into the protocol's types.

use lsp_types as lsp;
use sdl_ide::{CompletionKind, Completions, Diagnostic, Fix, Hover, Location, SignatureHelp, Symbol, SymbolKind};

use super::client::Client;
use super::document::{Document, Encoding};
use super::server::Server;

pub fn diagnostic(server: &Server, document: &Document, diagnostic: &Diagnostic) -> lsp::Diagnostic {
    let severity = if diagnostic.is_error { lsp::DiagnosticSeverity::Error } else { lsp::DiagnosticSeverity::Warning };
    let notes = diagnostic.notes.iter().map(|note| lsp::DiagnosticRelatedInformation {
        location: location(server, document, &note.location),
        message: note.message.clone(),
    });
    let mut message = diagnostic.message.clone();
    let mut related_information = None;
    if server.client.related_information {
        related_information = Some(notes.collect());
    } else {
        // The note is all that tells where a mistake in a used file is, so it must not be lost.
        for (note, own) in notes.zip(&diagnostic.notes) {
            message +=
                &format!("\n{}:{}: {}", own.location.full_path, note.location.range.start.line + 1, note.message);
        }
    }
    lsp::Diagnostic {
        range: document.range(&diagnostic.bytes),
        severity: Some(severity),
        source: Some("sdl".into()),
        message: message.into(),
        related_information,
        ..Default::default()
    }
}

pub fn quick_fix(server: &Server, document: &Document, mended: &Diagnostic, fix: &Fix) -> lsp::CodeAction {
    let place = lsp::Location::new(document.uri.clone(), document.range(&mended.bytes));
    lsp::CodeAction {
        title: fix.title.clone(),
        kind: Some(lsp::CodeActionKind::QuickFix),
        is_preferred: server.client.preferred_actions.then_some(mended.fixes.len() == 1),
        diagnostics: Some(vec![diagnostic(server, document, mended)]),
        edit: Some(replacement(server, &[place], &fix.text)),
        ..Default::default()
    }
}

/// An edit that puts one text at each of the places. Those of one document must be next to each other.
pub fn replacement(server: &Server, places: &[lsp::Location], text: &str) -> lsp::WorkspaceEdit {
    let by_document = places.chunk_by(|a, b| a.uri == b.uri).map(|places| {
        let edits: Vec<_> = places.iter().map(|place| lsp::TextEdit::new(place.range, text.into())).collect();
        (places[0].uri.clone(), edits)
    });
    if !server.client.document_changes {
        return lsp::WorkspaceEdit { changes: Some(by_document.collect()), ..Default::default() };
    }
    let mut changes = Vec::new();
    for (uri, edits) in by_document {
        let text_document = lsp::OptionalVersionedTextDocumentIdentifier {
            version: server.document(&uri).map(|open| open.version),
            text_document_identifier: lsp::TextDocumentIdentifier { uri },
        };
        let edits = edits.into_iter().map(lsp::Edit::TextEdit).collect();
        changes.push(lsp::DocumentChange::TextDocumentEdit(lsp::TextDocumentEdit { text_document, edits }));
    }
    lsp::WorkspaceEdit { document_changes: Some(changes), ..Default::default() }
}

pub fn location(server: &Server, current: &Document, location: &Location) -> lsp::Location {
    locations(server, current, std::slice::from_ref(location)).remove(0)
}

/// `current` is the document that was asked about. It comes first, since one file may be open under two URIs.
pub fn locations(server: &Server, current: &Document, locations: &[Location]) -> Vec<lsp::Location> {
    let mut places = Vec::new();
    for in_one_file in locations.chunk_by(|a, b| a.full_path == b.full_path) {
        let Location { full_path, text, .. } = &in_one_file[0];
        let open = std::iter::once(current).chain(server.documents()).find(|open| open.file.full_path == *full_path);
        // An editor does not count the byte order mark of a file that it opens.
        let unmarked = text.trim_start_matches('\u{feff}');
        let (document, mark_length) = match open {
            Some(document) => (document, 0),
            None => (&Document::on_disk(full_path, unmarked, server.client.encoding), text.len() - unmarked.len()),
        };
        for Location { bytes, .. } in in_one_file {
            let bytes = bytes.start.saturating_sub(mark_length)..bytes.end.saturating_sub(mark_length);
            places.push(lsp::Location::new(document.uri.clone(), document.range(&bytes)));
        }
    }
    places
}

pub fn completions(client: &Client, document: &Document, completions: Completions) -> Vec<lsp::CompletionItem> {
    let range = document.range(&completions.replaced);
    let items = completions.items.into_iter().enumerate().map(|(index, item)| lsp::CompletionItem {
        text_edit: Some(lsp::TextEdit::new(range, item.text()).into()),
        label: item.label,
        kind: Some(completion_kind(client, item.kind)),
        detail: Some(item.detail),
        documentation: Some(item.doc.into()),
        // An editor would otherwise sort them by their labels.
        sort_text: Some(format!("{index:06}")),
        ..Default::default()
    });
    items.collect()
}

fn completion_kind(client: &Client, kind: CompletionKind) -> lsp::CompletionItemKind {
    match kind {
        CompletionKind::Variable => lsp::CompletionItemKind::Variable,
        CompletionKind::Field => lsp::CompletionItemKind::Field,
        CompletionKind::Function => lsp::CompletionItemKind::Function,
        CompletionKind::Method => lsp::CompletionItemKind::Method,
        CompletionKind::Type => lsp::CompletionItemKind::Class,
        CompletionKind::Parameter => lsp::CompletionItemKind::Property,
        CompletionKind::Choice if client.newer_completion_kinds => lsp::CompletionItemKind::EnumMember,
        CompletionKind::Choice => lsp::CompletionItemKind::Value,
        CompletionKind::Unit => lsp::CompletionItemKind::Unit,
        CompletionKind::Keyword => lsp::CompletionItemKind::Keyword,
    }
}

pub fn signature_help(client: &Client, help: SignatureHelp) -> lsp::SignatureHelp {
    // An index past the last parameter makes an editor highlight none.
    let active = help.active.unwrap_or(help.parameters.len()) as u32;
    let column = |offset: usize| Encoding::Utf16.length(&help.text[..offset]);
    let parameters = help.parameters.into_iter().map(|parameter| lsp::ParameterInformation {
        label: if client.label_offsets {
            (column(parameter.bytes.start), column(parameter.bytes.end)).into()
        } else {
            help.text[parameter.bytes].to_owned().into()
        },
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

pub fn hover(client: &Client, document: &Document, hover: &Hover) -> lsp::Hover {
    let (kind, mut text, quote) = if client.markdown_hover {
        (lsp::MarkupKind::Markdown, format!("```sdl\n{}\n```\n{}\n", hover.declaration, hover.doc), "`")
    } else {
        (lsp::MarkupKind::PlainText, format!("{}\n\n{}\n", hover.declaration, hover.doc), "")
    };
    for parameter in &hover.parameters {
        text += &format!("\n- {quote}{parameter}{quote} {}", parameter.description().replace('\n', " "));
    }
    let contents = lsp::MarkupContent { kind, value: text.trim_end().into() };
    lsp::Hover { contents: contents.into(), range: Some(document.range(&hover.bytes)) }
}

pub fn symbols(client: &Client, document: &Document, outline: Vec<Symbol>) -> lsp::DocumentSymbolResponse {
    if client.nested_symbols {
        return nested_symbols(client, document, outline).into();
    }
    #[expect(deprecated, reason = "the struct has no default, so its field `deprecated` must be named")]
    let flat_symbol = |symbol: &Symbol, container_name| lsp::SymbolInformation {
        location: lsp::Location::new(document.uri.clone(), document.range(&symbol.bytes)),
        base_symbol_information: lsp::BaseSymbolInformation {
            name: symbol.name.clone(),
            kind: symbol_kind(client, symbol.kind),
            tags: None,
            container_name,
        },
        deprecated: None,
    };
    let mut list = Vec::new();
    for symbol in &outline {
        list.push(flat_symbol(symbol, None));
        list.extend(symbol.members.iter().map(|member| flat_symbol(member, Some(symbol.name.clone()))));
    }
    list.into()
}

fn nested_symbols(client: &Client, document: &Document, outline: Vec<Symbol>) -> Vec<lsp::DocumentSymbol> {
    #[expect(deprecated, reason = "the struct has no default, so its field `deprecated` must be named")]
    let symbol = |symbol: Symbol| lsp::DocumentSymbol {
        name: symbol.name,
        kind: symbol_kind(client, symbol.kind),
        range: document.range(&symbol.bytes),
        selection_range: document.range(&symbol.name_bytes),
        children: Some(nested_symbols(client, document, symbol.members)),
        detail: None,
        tags: None,
        deprecated: None,
    };
    outline.into_iter().map(symbol).collect()
}

fn symbol_kind(client: &Client, kind: SymbolKind) -> lsp::SymbolKind {
    match kind {
        SymbolKind::Param => lsp::SymbolKind::Constant,
        SymbolKind::Variable => lsp::SymbolKind::Variable,
        SymbolKind::Function => lsp::SymbolKind::Function,
        SymbolKind::Type => lsp::SymbolKind::Class,
        SymbolKind::Field => lsp::SymbolKind::Field,
        SymbolKind::Method => lsp::SymbolKind::Method,
        SymbolKind::Handler if client.newer_symbol_kinds => lsp::SymbolKind::Event,
        SymbolKind::Handler => lsp::SymbolKind::Method,
    }
}
