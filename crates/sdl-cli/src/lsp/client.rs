//! What the editor has said that it understands. It is sent nothing else.

use serde_json::Value;

use super::document::Encoding;

pub struct Client {
    pub encoding: Encoding,
    pub markdown_hover: bool,
    /// Whether it takes kinds beyond those of the protocol's first version.
    pub newer_completion_kinds: bool,
    pub newer_symbol_kinds: bool,
    pub nested_symbols: bool,
    /// Whether a parameter of a signature may be given by its offsets.
    pub label_offsets: bool,
    pub related_information: bool,
    pub diagnostic_versions: bool,
    /// Whether a code action may hold an edit. Otherwise it could only name a command, and the server has none.
    pub code_action_literals: bool,
    pub preferred_actions: bool,
    /// Whether an edit may name the version of each document that it is meant for.
    pub document_changes: bool,
    pub prepare_rename: bool,
}

impl Client {
    /// Reads the JSON itself, so that one capability which is malformed or too new does not cost the others.
    pub fn new(capabilities: &Value) -> Self {
        let text = &capabilities["textDocument"];
        let encoding = Encoding::chosen_from(&strings(&capabilities["general"]["positionEncodings"]));
        let hover_formats = strings(&text["hover"]["contentFormat"]);
        let hover_format = hover_formats.into_iter().find(|format| matches!(*format, "markdown" | "plaintext"));
        let parameters = &text["signatureHelp"]["signatureInformation"]["parameterInformation"];
        Self {
            encoding,
            markdown_hover: hover_format == Some("markdown"),
            // A client that lists its kinds promises to cope with any other.
            newer_completion_kinds: text["completion"]["completionItemKind"]["valueSet"].is_array(),
            newer_symbol_kinds: text["documentSymbol"]["symbolKind"]["valueSet"].is_array(),
            nested_symbols: text["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            // The protocol leaves open how these offsets count in another encoding.
            label_offsets: parameters["labelOffsetSupport"] == true && encoding == Encoding::Utf16,
            related_information: text["publishDiagnostics"]["relatedInformation"] == true,
            diagnostic_versions: text["publishDiagnostics"]["versionSupport"] == true,
            code_action_literals: text["codeAction"]["codeActionLiteralSupport"].is_object(),
            preferred_actions: text["codeAction"]["isPreferredSupport"] == true,
            document_changes: capabilities["workspace"]["workspaceEdit"]["documentChanges"] == true,
            prepare_rename: text["rename"]["prepareSupport"] == true,
        }
    }
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}
