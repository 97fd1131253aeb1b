"""What the protocol demands of a server, whatever its language."""

from pathlib import Path
from typing import Any

import pytest
from lsprotocol import types as lsp

from harness import send_raw, started


def test_malformed_requests_are_refused_and_the_server_goes_on() -> None:
    document = {"uri": "untitled:a", "version": 1}
    start = {"line": 0, "character": 0}
    opened = {**document, "languageId": "sdl", "text": "dt;"}
    edit = {"range": {"start": start, "end": {"line": 0, "character": 2}}, "text": "time"}
    done, answers = send_raw(
        {"method": "textDocument/didOpen", "params": {"textDocument": opened}},
        {"method": "textDocument/didChange", "params": {"textDocument": document, "contentChanges": []}},
        {"method": "textDocument/didChange", "params": {"textDocument": document, "contentChanges": [edit]}},
        {"method": "textDocument/didOpen", "params": [1]},
        {"id": 1, "method": "textDocument/moniker"},
        {"id": 2, "method": "textDocument/hover"},
        {"id": 3, "method": "textDocument/hover", "params": {"textDocument": document, "position": {"line": -1}}},
        {"id": 4, "method": "textDocument/codeAction", "params": {"textDocument": document, "range": "all"}},
        {"id": 5, "method": "textDocument/hover", "params": {"textDocument": {"uri": "closed"}, "position": start}},
        {"id": 6, "method": "textDocument/hover", "params": {"textDocument": document, "position": start}},
        {"id": 7, "method": "shutdown"},
        {"id": 8, "method": "textDocument/hover", "params": {"textDocument": document, "position": start}},
        {"method": "exit"},
    )
    refusals = {number: answer["error"]["code"] for number, answer in answers.items() if "error" in answer}
    assert refusals == {1: -32601, 2: -32602, 3: -32602, 4: -32602, 8: -32600}
    assert answers[5]["result"] is None and answers[7]["result"] is None
    assert "time: s" in answers[6]["result"]["contents"]["value"]
    assert b"a malformed `textDocument/didOpen` is ignored" in done.stdout
    assert (done.returncode, done.stderr) == (0, b"")


def test_an_end_without_a_shutdown_is_a_failure() -> None:
    assert send_raw({"method": "exit"})[0].returncode == 1
    assert send_raw()[0].returncode == 1
    done, _ = send_raw(b"{not json")
    assert done.returncode == 2 and b"broke the protocol" in done.stderr


def opening(uri: str, text: str) -> dict[str, Any]:
    item = {"uri": uri, "languageId": "sdl", "version": 7, "text": text}
    return {"method": "textDocument/didOpen", "params": {"textDocument": item}}


def answer(
    method: str,
    text: str,
    column: int,
    capabilities: dict[str, Any] | None = None,
    uri: str = "untitled:a",
    **more: Any,
) -> Any:
    params = {"textDocument": {"uri": uri}, "position": {"line": 0, "character": column}, **more}
    request = {"id": 1, "method": f"textDocument/{method}", "params": params}
    done, answers = send_raw(opening(uri, text), request, {"id": 2, "method": "shutdown"}, capabilities=capabilities)
    assert (done.returncode, done.stderr) == (0, b"")
    return answers[1]["result"]


@pytest.mark.parametrize("start", ["file:", "file://", "file://localhost", "FILE://LocalHost"])
def test_every_spelling_of_a_file_uri_finds_what_it_uses(tmp_path: Path, start: str) -> None:
    (tmp_path / "b.sdl").write_text("fn far() {}")
    place = answer("definition", 'use "b.sdl"; far();', 14, uri=f"{start}{tmp_path}/a.sdl")
    assert place["uri"] == (tmp_path / "b.sdl").resolve().as_uri()


@pytest.mark.parametrize(
    ("odd", "width"),
    [("\ud800", 1), ("a\udc00", 2), ("\udc00\ud800", 2), ("\ud800🐂", 3), ("\\ud800", 6), ("\\\ud800", 2)],
)
def test_a_lone_surrogate_moves_no_column(odd: str, width: int) -> None:
    hover = answer("hover", f"/*{odd}*/time;", width + 5)
    assert hover["range"]["start"]["character"] == width + 4


@pytest.mark.parametrize(
    ("offered", "chosen", "width"),
    [([], "utf-16", 2), (["utf-8", "utf-16"], "utf-16", 2), (["utf-8"], "utf-8", 4), (["x", "utf-32"], "utf-32", 1)],
)
def test_columns_count_in_an_encoding_that_the_client_offers(offered: list[str], chosen: str, width: int) -> None:
    capabilities = {"general": {"positionEncodings": offered}}
    assert send_raw(capabilities=capabilities)[1][0]["result"]["capabilities"]["positionEncoding"] == chosen
    assert answer("hover", "/*🐂*/dt;", width + 5, capabilities)["range"]["start"]["character"] == width + 4


@pytest.mark.parametrize("formats", [[], ["plaintext", "markdown"], ["markdown", "plaintext"]])
def test_hover_has_the_format_that_the_client_prefers(formats: list[str]) -> None:
    contents = answer("hover", "time;", 1, {"textDocument": {"hover": {"contentFormat": formats}}})["contents"]
    assert contents["kind"] == [*formats, "plaintext"][0]
    assert ("```" in contents["value"]) == (contents["kind"] == "markdown")


def test_a_client_with_no_capabilities_gets_only_the_oldest_forms() -> None:
    offered = send_raw()[1][0]["result"]["capabilities"]
    assert offered["renameProvider"] is True and "codeActionProvider" not in offered
    symbols = answer("documentSymbol", "type A { on step {} }", 0)
    assert [(each["name"], each["kind"], each.get("containerName")) for each in symbols] == [
        ("A", 5, None),
        ("on step", 6, "A"),
    ]
    (signature,) = answer("signatureHelp", "fn f(a: m) {} f(", 16)["signatures"]
    assert signature["parameters"][0]["label"] == "a: m"
    items = answer("completion", "create MechanicalBull(meanness = ", 33)
    assert max(item["kind"] for item in items) <= 18
    edit = answer("rename", "let a = 1;", 4, newName="b")
    assert list(edit) == ["changes"] and len(edit["changes"]["untitled:a"]) == 1


async def test_a_note_joins_the_message_for_a_client_without_related_information(tmp_path: Path) -> None:
    (tmp_path / "b.sdl").write_text("\nprint(nothing);")
    async with started(tmp_path, capabilities=lsp.ClientCapabilities()) as editor:
        (error,) = await editor.errors('use "b.sdl";')
    assert error.related_information is None and "b.sdl:2: " in error.message
