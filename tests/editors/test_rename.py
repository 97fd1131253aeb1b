"""Rename and references. In a text here, `§` stands for each name that must change, and `¦` for the cursor."""

import os
import random
import re
import subprocess
from pathlib import Path
from typing import Any

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from harness import BUOY, PATIENCE_SECONDS, ROOT, SDL, Editor, covered, edited, started

REQUEST_FAILED = -32803

LIBRARY = """type Lamp {
    param power = 60 W;
    fn dim(by: W) -> W { power -= by; return power; }
}
fn twice(watts: W) -> W { return 2 * watts; }
param spare = 1 W;
"""
USER = """use "lib/lamp.sdl";
type Spot : Lamp(power = 9 W) { fn dim(by: W) -> W { return super.dim(by = twice(watts = by)); } }
let lamp: Lamp = create Spot(power = 40 W);
print("🐂 {lamp.dim(by = spare)} {lamp.power:.1 W}");
"""


def applied(text: str, edits: Any) -> str:
    for edit in reversed(edits):
        text = edited(text, edit)
    return text


def run(*arguments: str | Path) -> str:
    done = subprocess.run([SDL, *arguments], capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def save(editor: Editor, name: str, text: str) -> None:
    (editor.folder / name).parent.mkdir(exist_ok=True)
    (editor.folder / name).write_text(text, encoding="utf-8")


async def refusal(editor: Editor, text: str, new_name: str = "fresh") -> str:
    with pytest.raises(JsonRpcException) as caught:
        await editor.ask("rename", text, new_name=new_name)
    assert caught.value.code == REQUEST_FAILED
    return str(caught.value.message)


@pytest.mark.parametrize("start", ["a.sdl", "lib/lamp.sdl"])
@pytest.mark.parametrize("old", ["Lamp", "power", "dim", "by", "twice", "watts", "spare"])
async def test_a_rename_crosses_files_and_the_result_runs(editor: Editor, start: str, old: str) -> None:
    texts = {"a.sdl": USER, "lib/lamp.sdl": LIBRARY, "far/b.sdl": USER.replace('"lib', '"../lib')}
    for name, text in texts.items():
        save(editor, name, text)
    save(editor, "unrelated.sdl", LIBRARY)
    printed = run("run", "--quiet", editor.folder / "a.sdl")
    assert "38" in printed

    editor.write(texts[start].replace(old, f"¦{old}", 1), start)
    assert covered(texts[start], await editor.ask("prepareRename", name=start)) == old
    edit = await editor.ask("rename", name=start, new_name="ny_ø")
    changes = {change.text_document.uri: change for change in edit.document_changes}
    assert set(changes) == {editor.uri(name) for name in texts}
    for name, text in texts.items():
        change = changes[editor.uri(name)]
        assert change.text_document.version == (editor.version if name == start else None)
        assert applied(text, change.edits) == text.replace(old, "ny_ø")
        save(editor, name, applied(text, change.edits))
    for name in ["a.sdl", "far/b.sdl"]:
        run("check", editor.folder / name)
        assert run("run", "--quiet", editor.folder / name) == printed


@pytest.mark.parametrize(
    "text",
    [
        'let § = 1; { let old = 2; print(old); } print("old {§}", (§), ( /* old */ § )); § += 1; // old',
        "fn f(§: Int, b: Int = §) -> Int { return §; } fn g(old: Int) {} f(§ = 1); g(old = 1);",
        "for § in 0..2 { print(§, [old for old in [1]]); }",
        "print([§ for § in [1] if § > 0]);",
        "let § = every 1 s { cancel §; };",
        "fn f() { let § = 1; spawn { § = 2; } }",
        "param § = 1 s; scenario(duration = §); record old = §; print({old = §}.old);",
        "type § = m; fn f(a: [§]) -> {b: §} { return {b = a[0]}; }",
        "type § {} type B : § {} let a: § = create §(); print(count(§), cast(§, a));",
        "type A { var § = 1; on step { § += self.§; } } type B { var old = 1; } print(create A().§, create B().old);",
        "type A { fn §() {} } type B : A { fn §() {} } type C : A { fn §() { super.§(); } } send create B().§();",
        "type A { state § = 1 m; rate § = -§ / 1 s; } type B : A { rate § = 0 m/s; } create B(§ = 2 m);",
        "type A { input § = 0 m; output y = 1 m; } let a = create A(); connect(a.y, a.§);",
        "type A { input x = 0 m; output § = 1 m; } let a = create A(); connect(a.§, a.x);",
        "let state = 1; let § = state; print(§);",
    ],
)
async def test_a_rename_from_any_use_changes_exactly_the_uses(editor: Editor, text: str) -> None:
    plain = text.replace("§", "old")
    assert await editor.errors(plain) == []
    for mark in re.finditer("§", text):
        marked = f"{text[: mark.start()]}¦{text[mark.start() :]}".replace("§", "old")
        (change,) = (await editor.ask("rename", marked, new_name="fresh")).document_changes
        assert applied(plain, change.edits) == text.replace("§", "fresh")
        assert len(await editor.ask("references", context=lsp.ReferenceContext(True))) == text.count("§")


async def test_a_type_may_join_a_group(editor: Editor) -> None:
    (change,) = (await editor.ask("rename", "type A.B {} create A.¦B();", new_name="Cc.D")).document_changes
    assert applied(editor.texts["a.sdl"], change.edits) == "type Cc.D {} create Cc.D();"


@pytest.mark.parametrize(
    ("text", "new_name", "reason"),
    [
        ("pri¦nt(1);", "fresh", "built in"),
        ("print(ti¦me);", "fresh", "no name here"),
        ("create Mech¦anicalBull();", "Fresh", "built in"),
        ('create MechanicalBull(mean¦ness = "low");', "fresh", "built in"),
        ("let r = {a = 1}; print(r.¦a);", "fresh", "record"),
        ("let a = 1; // ¦a", "fresh", "no name here"),
        *[("let ¦a = 1;", name, "not a name") for name in ["", "1a", "a b", " b", "a.b", "b//", "b;"]],
        ("let ¦a = 1;", "while", "reserved"),
        ("let ¦a = 1; let b = 2;", "b", "declared twice"),
        ("let ¦a = 1; fn f(b: Int) { print(a); }", "b", "would change"),
        ("let b = 1; fn f(¦a: Int) { print(b); }", "b", "would change"),
        ("let b = 1; type A { var ¦a = 1; fn f() { print(b); } }", "b", "would change"),
        ("fn f(¦a: s) { print(time); }", "time", "would change"),
        ("fn ¦f(a: Float) -> Float { return a; } print(sqrt(4.0));", "sqrt", "would change"),
        ("type ¦A = s; fn f(a: m) {}", "m", "would change"),
        ("type A { fn f() {} } type B : A { fn ¦g() {} }", "f", "would change"),
        ("type A : Perceivable { output ¦p = (1 m, 0 m); }", "position", "would change"),
        ("type A : Perceivable { output ¦position = (1 m, 0 m); }", "fresh", "built in"),
        ('type ¦A {} create A(); print(find(A, "A 1"));', "B", "string"),
        ('type A { param ¦p = 1; } create_by_name(A, "A", {p = 2});', "fresh", "create_by_name"),
        ("let ¦a = 1; print(a +);", "fresh", "mend this error"),
        (BUOY.replace("state z", "state ¦z"), "v", "declared twice"),
    ],
)
async def test_a_rename_is_refused(editor: Editor, text: str, new_name: str, reason: str) -> None:
    assert reason in await refusal(editor, text, new_name)


async def test_what_cannot_be_renamed_is_refused_before_the_user_types(editor: Editor) -> None:
    with pytest.raises(JsonRpcException, match="built in"):
        await editor.ask("prepareRename", "pri¦nt(1);")


async def test_a_user_on_the_disk_can_forbid_a_rename(editor: Editor) -> None:
    save(editor, "far/b.sdl", 'use "../a.sdl";\nfn f(b: Int) { print(a); }')
    assert "b.sdl:2" in await refusal(editor, "let ¦a = 1;", "b")
    save(editor, "far/b.sdl", 'use "../a.sdl";\nprint(a +);')
    assert "mend this error" in await refusal(editor, "let ¦a = 1;")
    save(editor, "far/b.sdl", 'use "../a.sdl";\nprint(1 +);')
    assert len((await editor.ask("rename", new_name="fresh")).document_changes) == 1


async def test_a_name_that_a_used_file_takes_from_its_users_changes_in_them_all(editor: Editor) -> None:
    save(editor, "lib.sdl", "\ufefffn f() { print(gain); }")
    save(editor, "b.sdl", "")
    editor.write('use "lib.sdl"; let gain = 2;', "b.sdl")
    edit = await editor.ask("rename", 'use "lib.sdl"; let ¦gain = 1;', new_name="fresh")
    columns = {change.text_document.uri: change.edits[0].range.start.character for change in edit.document_changes}
    assert columns == {editor.uri(): 19, editor.uri("b.sdl"): 19, editor.uri("lib.sdl"): 15}


async def test_a_param_of_an_imported_file_keeps_its_name(editor: Editor) -> None:
    save(editor, "model.xml", (ROOT / "examples/mass_spring.xml").read_text(encoding="utf-8"))
    assert "model.xml" in await refusal(editor, 'use "model.xml";\nprint(Str¦etch);')
    (change,) = (await editor.ask("rename", 'let ¦Stretch = 1; use "model.xml";', new_name="b")).document_changes
    assert change.text_document.uri == editor.uri()


async def test_references_may_leave_out_the_declaration_and_follow_new_folders(tmp_path: Path) -> None:
    (tmp_path / "own").mkdir()
    async with started(tmp_path.resolve() / "own") as editor:
        save(editor, "../other/b.sdl", 'use "../own/a.sdl"; go();')
        context = lsp.ReferenceContext(False)
        (place,) = await editor.ask("references", "fn ¦go() {}\ngo();", context=context)
        assert place.range.start == lsp.Position(1, 0)
        event = lsp.WorkspaceFoldersChangeEvent([lsp.WorkspaceFolder((tmp_path / "other").as_uri(), "other")], [])
        editor.client.workspace_did_change_workspace_folders(lsp.DidChangeWorkspaceFoldersParams(event))
        assert len(await editor.ask("references", context=context)) == 2


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.sdl")), ids=lambda path: path.name)
async def test_a_declared_name_of_an_example_can_be_renamed(editor: Editor, example: Path) -> None:
    editor.folder = example.parent
    text = re.sub("(?m)(^| )//.*", "", example.read_text(encoding="utf-8"))
    starts = [found.end() for found in re.finditer(r"(?m)^ *(let|var|param|fn|for|state|input) ", text)]
    count = min(len(starts), int(os.environ.get("SDL_CUTS", "3")))
    for start in random.Random(example.name).sample(starts, count):
        try:
            edit = await editor.ask("rename", f"{text[:start]}¦{text[start:]}", new_name="a_fresh_name")
        except JsonRpcException as error:
            assert re.search("create_by_name|built in", str(error.message))
            continue
        (change,) = edit.document_changes
        assert await editor.errors(applied(text, change.edits)) == []
