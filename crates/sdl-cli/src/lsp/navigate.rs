//! Hover, go to definition, and signature help.

use std::path::Path;

use sdl::analysis::{FileId, Meaning, MeaningKind, Sources, Span, full_path};
use sdl::{Field, Type};
use serde_json::{Value as Json, json};

use super::Server;
use super::context::Context;
use super::document::{Document, is_in_a_word};

impl Server {
    pub(super) fn hover(&self, document: &Document, params: &Json) -> Option<Json> {
        let (span, meaning, _) = self.meaning_at(document, document.offset(&params["position"])?)?;
        let parameters = meaning.fields.iter().filter(|_| meaning.kind == MeaningKind::Type);
        let parameters: String =
            parameters.map(|field| format!("\n- `{field}` {}", field.description().replace('\n', " "))).collect();
        let text = format!("```sdl\n{}\n```\n{}\n{parameters}", meaning.declaration, meaning.doc);
        Some(json!({"contents": {"kind": "markdown", "value": text.trim_end()}, "range": document.range(span.range())}))
    }

    pub(super) fn definition(&self, document: &Document, params: &Json) -> Option<Json> {
        let offset = document.offset(&params["position"])?;
        self.used_file(document, offset).or_else(|| {
            let (_, meaning, sources) = self.meaning_at(document, offset)?;
            // Mending a line moves the bytes after it, but no other line or column.
            let mended = Document::new(&document.uri, &sources.get(FileId(0)).text, Json::Null);
            Some(self.location(meaning.definition?, &mended, &sources))
        })
    }

    pub(super) fn signature(&self, document: &Document, params: &Json) -> Option<Json> {
        let context = Context::at(&document.text, document.offset(&params["position"])?);
        let call = context.call()?;
        let Meaning { name, kind, doc, fields, declaration, .. } = self.meaning_in(document, &context, call.callee)?;
        let (mut label, mut parameters) = (format!("{name}("), Vec::new());
        for field in &fields {
            label += if parameters.is_empty() { "" } else { ", " };
            let start = label.encode_utf16().count();
            label += &shown(field);
            parameters
                .push(json!({"label": [start, label.encode_utf16().count()], "documentation": field.description()}));
        }
        let result = declaration.rsplit_once(") -> ").map(|(_, result)| format!(" -> {result}")).unwrap_or_default();
        let active = call.parameter(&fields, kind != MeaningKind::Type).unwrap_or(fields.len());
        Some(
            json!({"signatures": [{"label": format!("{label}){result}"), "documentation": doc, "parameters": parameters}], "activeParameter": active}),
        )
    }

    fn used_file(&self, document: &Document, offset: usize) -> Option<Json> {
        let written = document.used_paths().iter().find(|path| path.contains(&offset))?.clone();
        let path = full_path(&Path::new(&document.path).parent()?.join(document.text[written].trim_matches('"')));
        let closed = Path::new(&path).is_file().then(|| Document::at(&path, ""));
        let file = self.open_at(&path).or(closed.as_ref())?;
        Some(json!({"uri": file.uri, "range": file.range(0..0)}))
    }

    /// In a line that is not finished too.
    fn meaning_at(&self, document: &Document, offset: usize) -> Option<(Span, Meaning, std::sync::Arc<Sources>)> {
        let end = document.text.len() - document.text[offset..].trim_start_matches(is_in_a_word).len();
        let context = Context::at(&document.text, end);
        if context.word.is_empty() || context.is_in_a_string {
            return None;
        }
        let plain = self.analyse(document, &document.text, Some(offset));
        let is_whole = plain.diagnostics.iter().all(|diagnostic| !diagnostic.is_error());
        let mended = context
            .mended(&document.text[context.word.clone()])
            .into_iter()
            .map(|text| self.analyse(document, &text, Some(offset)));
        let analysis =
            [plain].into_iter().chain(mended).find(|analysis| is_whole || analysis.probe.meaning.is_some())?;
        analysis.probe.meaning.map(|(span, meaning)| (span, meaning, analysis.sources))
    }

    /// Of a name before the cursor, in text that is being typed.
    pub(super) fn meaning_in(&self, document: &Document, context: &Context, offset: usize) -> Option<Meaning> {
        let mut attempts = context.mended(context.placeholder()).into_iter();
        attempts.find_map(|text| self.analyse(document, &text, Some(offset)).probe.meaning).map(|(_, meaning)| meaning)
    }

    pub(super) fn location(&self, span: Span, document: &Document, sources: &Sources) -> Json {
        let source = sources.get(span.file);
        let open = if span.file == FileId(0) { Some(document) } else { self.open_at(&source.identity) };
        let closed = open.is_none().then(|| Document::at(&source.identity, &source.text));
        let holder = open.or(closed.as_ref()).unwrap_or(document);
        // An editor does not count a byte order mark.
        let mark = if closed.is_some() { source.text.len() - holder.text.len() } else { 0 };
        json!({"uri": holder.uri, "range": holder.range(span.range().start.saturating_sub(mark)..span.range().end.saturating_sub(mark))})
    }
}

/// A built-in function's parameters have no one type.
pub fn shown(field: &Field) -> String {
    if *field.ty() == Type::Unknown { field.name().into() } else { field.to_string() }
}
