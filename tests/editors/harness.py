"""Drives `sdl lsp` through a real client, or with raw messages. In a text here, `¦` stands for the cursor."""

import asyncio
import json
import os
import re
import subprocess
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

SDL = os.environ["SDL_BINARY"]
ROOT = Path(__file__).resolve().parents[2]
# Only a hang takes this long, however busy the machine is.
PATIENCE_SECONDS = 60

BULL = "let bull = create MechanicalBull();\n"
CAR = 'let car = create Vehicle(location = {road = "a", lane = -1, s = 0 m});\n'
LAMP = """/// Gives light.
type Lamp {
    /// How much it draws.
    param power = 60 W in 0 W..=100 W;
    var is_on = false;
    /// Lowers the power.
    fn dim(by: W, gently: Bool = true) -> W { power -= by; return power; }
    on step { is_on = power > 0 W; }
}
"""
BUOY = """type Buoy {
    state z = 0.1 m;
    state v = 0 m/s;
    input push = 0 N;
    output lift = -400 N/m * z;
    rate z = v;
    rate v = (lift + push) / 100 kg;
}
"""


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def end_of(text: str) -> lsp.Position:
    return lsp.Position(text.count("\n"), utf16_length(text.rpartition("\n")[2]))


def index(text: str, position: lsp.Position) -> int:
    lines = text.split("\n")
    line = lines[position.line]
    assert position.character <= utf16_length(line)
    before = line.encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
    return sum(len(line) + 1 for line in lines[: position.line]) + len(before)


def covered(text: str, place: lsp.Range) -> str:
    return text[index(text, place.start) : index(text, place.end)]


def edited(text: str, edit: lsp.TextEdit) -> str:
    return text[: index(text, edit.range.start)] + edit.new_text + text[index(text, edit.range.end) :]


class Editor:
    def __init__(self, client: LanguageClient, folder: Path) -> None:
        self.client = client
        self.folder = folder
        self.texts: dict[str, str] = {}
        self.version = 0
        self.cursor = lsp.Position(0, 0)

    def uri(self, name: str = "a.sdl") -> str:
        return (self.folder / name).as_uri()

    def write(self, marked: str, name: str = "a.sdl") -> None:
        text = marked.replace("¦", "")
        uri = self.uri(name)
        self.cursor = end_of(marked.partition("¦")[0])
        self.version += 1
        self.client.diagnostics.clear()
        if name in self.texts:
            document = lsp.VersionedTextDocumentIdentifier(version=self.version, uri=uri)
            changes = [lsp.TextDocumentContentChangeWholeDocument(text)]
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, changes))
        else:
            item = lsp.TextDocumentItem(uri, "sdl", self.version, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        self.texts[name] = text

    def close(self, name: str) -> None:
        self.client.diagnostics.clear()
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(self.uri(name))))

    async def published(self, name: str = "a.sdl") -> Sequence[lsp.Diagnostic]:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while self.uri(name) not in self.client.diagnostics:
                await asyncio.sleep(0.001)
        return self.client.diagnostics[self.uri(name)]

    async def errors(self, text: str | None = None, name: str = "a.sdl") -> list[lsp.Diagnostic]:
        if text is not None:
            self.write(text, name)
        return [found for found in await self.published(name) if found.severity == lsp.DiagnosticSeverity.Error]

    async def ask(self, method: str, text: str | None = None, name: str = "a.sdl", **more: Any) -> Any:
        if text is not None:
            self.write(text, name)
        method = f"textDocument/{method}"
        document = lsp.TextDocumentIdentifier(self.uri(name))
        if method == lsp.TEXT_DOCUMENT_CODE_ACTION:
            more |= {"range": lsp.Range(self.cursor, self.cursor), "context": lsp.CodeActionContext([])}
        elif method not in [lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, lsp.TEXT_DOCUMENT_FORMATTING]:
            more |= {"position": self.cursor}
        kind: Any = lsp.METHOD_TO_TYPES[method][2]
        answer = self.client.protocol.send_request_async(method, kind(text_document=document, **more))
        return await asyncio.wait_for(answer, PATIENCE_SECONDS)

    async def offers(self, text: str, **more: Any) -> list[str]:
        return [item.label for item in await self.ask("completion", text, **more) or []]


@asynccontextmanager
async def started(
    folder: Path, *options: str, capabilities: lsp.ClientCapabilities | None = None
) -> AsyncIterator[Editor]:
    client = await ClientServerConfig(server_command=[SDL, "lsp", *options]).start()
    assert isinstance(client, LanguageClient)
    folders = [lsp.WorkspaceFolder(folder.as_uri(), folder.name)]
    capabilities = capabilities or client_capabilities("visual-studio-code")
    await client.initialize_session(lsp.InitializeParams(capabilities, workspace_folders=folders))
    try:
        yield Editor(client, folder)
    finally:
        await asyncio.wait_for(client.shutdown_session(), PATIENCE_SECONDS)
        await client.stop()


def send_raw(
    *messages: dict[str, Any] | bytes, capabilities: dict[str, Any] | None = None
) -> tuple[subprocess.CompletedProcess[bytes], dict[int, Any]]:
    """Sends messages without a client, which would refuse malformed ones, and gives the answers by their ids."""
    opening: list[dict[str, Any]] = [
        {"id": 0, "method": "initialize", "params": {"capabilities": capabilities or {}}},
        {"method": "initialized"},
    ]
    bodies = [
        message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
        for message in [*opening, *messages]
    ]
    framed = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    done = subprocess.run([SDL, "lsp"], input=framed, capture_output=True, timeout=PATIENCE_SECONDS, check=False)
    answers = [json.loads(body) for body in re.split(rb"Content-Length: \d+\r\n\r\n", done.stdout)[1:]]
    return done, {answer["id"]: answer for answer in answers if "id" in answer}
