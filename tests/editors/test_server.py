"""The features of `sdl lsp` that read one scenario. In a text here, `¦` stands for the cursor."""

import asyncio
import os
import random
import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from lsprotocol import types as lsp

from harness import BULL, BUOY, CAR, LAMP, ROOT, Editor, covered, edited, end_of, index, started


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("", "\r\n"), ("\ufeff", "\r\n")])
async def test_diagnostics_follow_the_typing_and_count_utf16(editor: Editor, mark: str, line_end: str) -> None:
    text = f'{mark}print("🐂é", one);{line_end}print("🐂🐂", two);{line_end}'
    first, second = await editor.errors(text)
    assert first.range == lsp.Range(lsp.Position(0, 13 + len(mark)), lsp.Position(0, 16 + len(mark)))
    assert second.range == lsp.Range(lsp.Position(1, 14), lsp.Position(1, 17))
    assert "`two`" in second.message
    assert len(await editor.errors(text.replace("one", "1"))) == 1
    assert await editor.errors(text.replace("one", "1").replace("two", "2")) == []


async def test_a_warning_is_no_error_and_closing_clears_it(editor: Editor) -> None:
    editor.write('scenario(duration = 1 s); create MechanicalBull(label = "a", label = "b");')
    assert [found.severity for found in await editor.published()] == [lsp.DiagnosticSeverity.Warning]
    editor.close("a.sdl")
    assert not await editor.published()


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("/* 🐂 */ create MechanicalBull(agress¦iveness = 3);", "(aggressiveness = 3)"),
        ("create Mechanical¦Bul();", "create MechanicalBull();"),
        ('create MechanicalBull(meanness = "hi¦hg");', '"high"'),
        ("let b = ¦MechanicalBull();", "= create MechanicalBull();"),
        (BULL + "print(bull.buck¦);", "bull.bucks)"),
        ("let a = 1¦\r\nprint(a);", "1;\r\n"),
        ("wait 3¦;", "wait 3 s;"),
        ("print(3 k¦mh);", "3 km"),
        ("print(true¦&&false);", "true and false"),
        ("if¦!true { print(1); }", "if not true"),
        ("print(¦'a \"b\"');", '"a \\"b\\""'),
        ("¦# note", "// note"),
        ("let a: Object = nu¦ll;", "= none;"),
    ],
)
async def test_a_fix_mends_the_text(editor: Editor, text: str, mended: str) -> None:
    assert len(await editor.errors(text)) == 1
    action = (await editor.ask("codeAction"))[0]
    (edit,) = action.edit.document_changes[0].edits
    after = edited(editor.texts["a.sdl"], edit)
    assert mended in after
    assert await editor.errors(after) == []


async def test_a_fix_is_offered_only_at_its_error(editor: Editor) -> None:
    assert not await editor.ask("codeAction", "wait 3;\nprint(¦1);")


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("create ¦", "MechanicalBull Vehicle", "print while"),
        (LAMP + "let a = create La¦\nprint(1);", "Lamp", "print"),
        ("create Body.¦", "Mass", "Vehicle Body.Mass"),
        ("type A : ¦", "Vehicle", "Int"),
        ("let a: ¦", "Vehicle Int m/s", "print"),
        ("fn f(a: ¦", "Vehicle Float m", "print"),
        ("print(count(¦", "Vehicle", ""),
        ("create MechanicalBull(¦", "aggressiveness meanness position", "bucks print"),
        ('create MechanicalBull(\n    meanness = "low",\n    ¦\n);', "aggressiveness", "meanness"),
        ("fn f() {\n    if true {\n        create MechanicalBull(agg¦", "aggressiveness", "print"),
        ("type Wild : MechanicalBull(¦", "meanness", "print"),
        ("scenario(step = 1 s, ¦", "duration seed", "step"),
        ("create Vehicle(location = {lane = 1, ¦", "road s", "lane speed print"),
        (CAR + "car.change_lane(over = 1 s, ¦", "side shape", "over"),
        (CAR + 'car.change_lane("left", ¦);', "over shape", "side"),
        ("create MechanicalBull(meanness = ¦", '"low" "high"', '"auto"'),
        ('create MechanicalBull(meanness = "h¦', '"high"', "print"),
        (CAR + 'car.change_lane("¦");', '"left" "right"', "print"),
        (BULL + 'if bull.meanness == "¦', '"low"', "print"),
        (BULL + "bull.meanness = ¦", '"low"', ""),
        (BULL + "bull.¦", "bucks meanness", "print while"),
        (BULL + "bull.¦\nlet other = 1;", "bucks", "print"),
        (BULL + 'print("🐂 {bull.¦', "bucks", "print"),
        (BULL + 'print("{time}: {bull.bu¦} times");', "bucks", "print"),
        (BULL + "when bull.position.¦", "x y z", "bucks"),
        (CAR + "every 1 s {\n    print(car.leader.¦\n}\n", "speed change_lane", "bucks"),
        (BULL + "print(clamp(distance(bull.¦));", "position", "print"),
        (BULL + "wait until len(nearby(Vehicle, bull.¦", "position", "print"),
        (CAR + "car.location.¦", "road lane", "speed"),
        ("let a = [1];\na.¦", "push pop", "x"),
        (LAMP.replace("is_on = power > 0 W;", "self.¦"), "power dim", "print"),
        (LAMP.replace("power -= by;", "let a = ¦"), "by power dim time", ""),
        ("fn f(inner: Int) {}\nlet outer = 1;\nprint(¦", "outer f sqrt", "inner"),
        ("type A {\n    ¦\n}", "state input output rate param fn", "print while"),
        ('type A : SimpleEntity(label = "a") { fn f() {} ra¦', "rate", "print"),
        ("type A { on ¦", "init step", "print"),
        (BUOY.replace("rate z = v;", "rate ¦"), "z v", "push lift print"),
        (BUOY.replace("rate z = v;", "rate z = ¦"), "v push lift sqrt", "rate"),
        ("type A { fn f() { ¦", "super print", "state rate"),
        ("type A = { a: Int }; ¦", "print", "state input output rate"),
        ("wh¦", "while whenever", ""),
        ("wait 3 ¦", "s min", "print"),
        ("let v = 60 km/¦", "h", "print km/h"),
        ("if 1 < 3 a¦", "and", "print"),
    ],
)
async def test_completion(editor: Editor, text: str, wanted: str, unwanted: str) -> None:
    offers = set(await editor.offers(text))
    assert set(wanted.split()) <= offers
    assert not set(unwanted.split()) & offers


@pytest.mark.parametrize(
    "text", ["// a ¦", "/* a ¦", 'print("one, ¦', 'print("{1} ¦");', "let ¦", "fn na¦", "type A { state ¦"]
)
async def test_prose_and_new_names_are_not_completed(editor: Editor, text: str) -> None:
    assert await editor.offers(text) == []


@pytest.mark.parametrize(
    ("text", "opens"),
    [
        ('print("a"¦', False),
        ("print(¦", False),
        ("for i in 0..¦", False),
        (BULL + "bull.¦", True),
        ("scenario(¦", True),
    ],
)
async def test_a_sign_opens_the_list_only_for_a_narrow_choice(editor: Editor, text: str, opens: bool) -> None:
    context = lsp.CompletionContext(lsp.CompletionTriggerKind.TriggerCharacter, text[-2])
    assert bool(await editor.offers(text, context=context)) == opens


@pytest.mark.parametrize(
    ("text", "label", "after"),
    [
        ('/*🐂*/create MechanicalBull(meanness = "h¦");', '"high"', '/*🐂*/create MechanicalBull(meanness = "high");'),
        ("create MechanicalBull(mea¦);", "meanness", "create MechanicalBull(meanness = );"),
        ("create Body.Ma¦", "Mass", "create Body.Mass"),
        ("let v = 60k¦;", "km/h", "let v = 60km/h;"),
    ],
)
async def test_a_completion_replaces_what_was_typed(editor: Editor, text: str, label: str, after: str) -> None:
    (item,) = [item for item in await editor.ask("completion", text) if item.label == label]
    assert edited(editor.texts["a.sdl"], item.text_edit) == after


@pytest.mark.parametrize(
    ("text", "word", "parts"),
    [
        ("create Mech¦anicalBull();", "MechanicalBull", ["type MechanicalBull : Perceivable", "at random", "meanness"]),
        (CAR + 'print("🐂", car.time¦_gap);', "time_gap", ["time_gap: s = 1.5 s", "Intelligent Driver Model"]),
        (CAR + "if car.spe¦ed > ", "speed", ["speed: m/s"]),
        (CAR + 'print("{car.spe¦ed:.1}");', "speed", ["speed: m/s"]),
        (LAMP + "create Lamp(¦power = 1 W);", "power", ["power: W = 60 W in 0 W..=100 W", "How much it draws."]),
        (LAMP.replace("fn dim", "fn d¦im"), "dim", ["fn dim(by: W, gently: Bool = true) -> W", "Lowers the power."]),
        ("/// How far.\nparam reach = 2 m;\nprint(reach¦);", "reach", ["reach: m = 2 m", "How far."]),
        ("for e¦ach in [1 m / 1 s] {}", "each", ["each: m/s"]),
        ("let a = 1;\nfn f() { let a = 1 kg; print(¦a); }", "a", ["a: kg"]),
        (BULL + "print(distance(bu¦ll", "bull", ["bull: MechanicalBull"]),
        ("print(cl¦amp(1, 2, 3));", "clamp", ["clamp(x, low, high)"]),
        ("let a = [1]; a.p¦op();", "pop", ["fn pop()"]),
        (BUOY.replace("rate z", "rate ¦z"), "z", ["state z: m = 0.1 m"]),
        (BUOY.replace("input p", "input p¦"), "push", ["input push: N"]),
        (BUOY + "print(create Buoy().li¦ft);", "lift", ["output lift: N"]),
        ("type Ga¦p = m;", "Gap", ["type Gap = m"]),
        ("print(ti¦me);", "time", ["time: s"]),
        ("scenario(st¦ep = 1 s);", "step", ["step: s"]),
    ],
)
async def test_hover(editor: Editor, text: str, word: str, parts: list[str]) -> None:
    hover = await editor.ask("hover", text)
    assert covered(editor.texts["a.sdl"], hover.range) == word
    assert [part for part in parts if part not in hover.contents.value] == []


@pytest.mark.parametrize("text", ["let a = 1; // ¦a", 'let a = 1; print("¦a");', "print(unkn¦own);", "let a = 1;  ¦ "])
async def test_what_means_nothing_has_no_hover(editor: Editor, text: str) -> None:
    assert await editor.ask("hover", text) is None


@pytest.mark.parametrize(
    ("text", "callee", "active"),
    [
        (CAR + "car.change_lane(¦", "change_lane", "side: String"),
        (CAR + 'car.change_lane("a, b¦', "change_lane", "side: String"),
        (CAR + 'car.change_lane("left", max(1 s, 2 s) + ¦', "change_lane", "over: s"),
        (CAR + 'car.change_lane("left", shape = ¦);', "change_lane", "shape: String"),
        (CAR + 'car.change_lane("left", max(1 s, ¦', "max", "b"),
        ("create MechanicalBull(position = (1 m, ¦", "MechanicalBull", "position: Vec<m>"),
        ("fn kjør(𐐀: m, år: s) {}\nkjør(1 m, 2 ¦", "kjør", "år: s"),
        ("let a = [1];\na.push(¦", "push", "element"),
    ],
)
async def test_signature_help(editor: Editor, text: str, callee: str, active: str) -> None:
    answer = await editor.ask("signatureHelp", text)
    (signature,) = answer.signatures
    start, end = (lsp.Position(0, column) for column in signature.parameters[answer.active_parameter].label)
    assert signature.label.startswith(f"{callee}(")
    assert covered(signature.label, lsp.Range(start, end)).startswith(active)


@pytest.mark.parametrize(
    "text",
    [
        "/* 🐂 */ let ‸a = 1; print(¦a);",
        "let a = 1; fn f(‸a: Int) { print(a¦); }",
        "let a = 1; { let ‸a = 2; print(¦a); }",
        "let ‸a = 1; { let a = 2; } print(¦a);",
        "fn f(‸by: Int) {} f(b¦y = 1);",
        "la¦ter();\nfn ‸later() {}",
        "la¦ter(1, 2 +\nlet b = 1;\nfn ‸later() {}",
        LAMP.replace("type ", "type ‸") + "create La¦mp();",
        LAMP.replace("param ", "param ‸") + "type Spot : Lamp {}\ncreate Spot(po¦wer = 1 W);",
        LAMP.replace("fn ", "fn ‸") + "let a = create Lamp(); a.d¦im(1 W);",
    ],
)
async def test_definition_leads_to_the_caret(editor: Editor, text: str) -> None:
    place = await editor.ask("definition", text.replace("‸", ""))
    assert (place.uri, place.range.start) == (editor.uri(), end_of(text.replace("¦", "").partition("‸")[0]))


async def test_definition_crosses_a_use(editor: Editor) -> None:
    (editor.folder / "blå del.sdl").write_text("\ufeff/* 🐂 */ fn far() {}\r\n", encoding="utf-8")
    place = await editor.ask("definition", 'use "blå del.sdl";\nf¦ar();')
    assert unquote(place.uri) == f"file://{editor.folder}/blå del.sdl"
    assert place.range == lsp.Range(lsp.Position(0, 12), lsp.Position(0, 15))
    assert (await editor.ask("definition", 'use "bl¦å del.sdl";')).uri == place.uri


async def test_the_definition_of_an_imported_param_is_in_the_imported_file(editor: Editor) -> None:
    text = (ROOT / "examples/mass_spring.xml").read_text(encoding="utf-8")
    (editor.folder / "model.xml").write_text(text, encoding="utf-8")
    error = (await editor.errors('use "model.xml";\nprint(nothing);'))[0]
    assert covered(editor.texts["a.sdl"], error.range) == "nothing"
    place = await editor.ask("definition", 'use "model.xml";\nprint(Str¦etch);')
    assert place.uri == editor.uri("model.xml")
    assert covered(text, place.range).startswith("Stretch")


@pytest.mark.parametrize("is_on_disk", [True, False])
async def test_the_unsaved_text_of_a_used_file_counts(editor: Editor, is_on_disk: bool) -> None:
    if is_on_disk:
        (editor.folder / "b.sdl").write_text("fn old() {}")
    (editor.folder / "below").mkdir()
    text = 'use "below/../b.sdl";\nn¦ew();'
    assert len(await editor.errors(text)) == 1
    editor.write("\n\nfn new() {}", "b.sdl")
    assert await editor.errors() == []
    place = await editor.ask("definition", text)
    assert (place.uri, place.range.start) == (editor.uri("b.sdl"), lsp.Position(2, 3))
    assert (await editor.ask("definition", 'use "¦b.sdl"; new();')).uri == editor.uri("b.sdl")
    await editor.published()
    editor.close("b.sdl")
    assert len(await editor.errors()) == 1


async def test_an_error_in_a_used_file_stands_at_its_use(editor: Editor) -> None:
    (editor.folder / "a_b.sdl").write_text("")
    (editor.folder / "b.sdl").write_text("\nprint(nothing);")
    text = 'use "a_b.sdl";\nuse "b.sdl";'
    (error,) = await editor.errors(text)
    assert covered(text, error.range) == '"b.sdl"'
    assert error.related_information
    place = error.related_information[0].location
    assert (place.uri, place.range.start) == (editor.uri("b.sdl"), lsp.Position(1, 6))


async def test_the_outline_survives_a_broken_line(editor: Editor) -> None:
    symbols = await editor.ask("documentSymbol", f"param size = 1;\nprint(1 +);\n{LAMP}fn go() {{}}\nlet a = 1;")
    kinds = [(symbol.name, lsp.SymbolKind(symbol.kind).name) for symbol in symbols]
    assert kinds == [("size", "Constant"), ("Lamp", "Class"), ("go", "Function"), ("a", "Variable")]
    assert [child.name for child in symbols[1].children] == ["power", "is_on", "dim", "on step"]


async def test_the_outline_has_ports_and_rates(editor: Editor) -> None:
    (buoy,) = await editor.ask("documentSymbol", BUOY)
    assert [child.name for child in buoy.children] == ["z", "v", "push", "lift", "rate z", "rate v"]


async def test_formatting_changes_only_untidy_text_that_parses(editor: Editor) -> None:
    options = lsp.FormattingOptions(tab_size=8, insert_spaces=False)
    text = 'fn f( ){\nprint( "🐂" ) ;\n}  // 🐂'
    (edit,) = await editor.ask("formatting", text, options=options)
    tidy = edited(text, edit)
    assert tidy.startswith('fn f() {\n    print("🐂");\n}') and tidy.endswith("// 🐂\n")
    assert not await editor.ask("formatting", tidy, options=options)
    assert await editor.ask("formatting", "print( 1 +);", options=options) is None


async def test_it_runs_no_script(editor: Editor) -> None:
    # Running this would fail, hang, or print into the protocol.
    text = 'fn spin() -> Int { while true {} return 1; }\nprint("ran"); let a = [1]; print(a[5]); let b = spin(); b¦;'
    assert await editor.errors(text.replace(" b¦;", "")) == []
    assert "b: Int" in (await editor.ask("hover", text)).contents.value


@pytest.mark.parametrize("is_allowed", [False, True])
async def test_a_library_is_loaded_only_if_that_is_allowed(tmp_path: Path, is_allowed: bool) -> None:
    library = tmp_path / "libdevices.so"
    trace = tmp_path / "loaded"
    witness = f'#include <stdio.h>\n__attribute__((constructor)) static void f(void) {{ fopen("{trace}", "w"); }}'
    (tmp_path / "witness.c").write_text(witness)
    sources = [ROOT / "examples/libraries/devices/devices.c", tmp_path / "witness.c"]
    include = ROOT / "crates/sdl-plugin/include"
    compiler = await asyncio.create_subprocess_exec("cc", "-shared", "-fPIC", "-I", include, *sources, "-o", library)
    assert await compiler.wait() == 0
    async with started(tmp_path, *["--allow-libraries"] * is_allowed) as editor:
        errors = await editor.errors(f'use library "{library}";\ncreate Devices.Hook();')
        assert ["--allow-libraries" in error.message for error in errors] == ([] if is_allowed else [True])
        assert ("Hook" in await editor.offers(f'use library "{library}";\ncreate Devices.¦')) == is_allowed
    assert trace.exists() == is_allowed


async def test_a_place_past_the_end_means_the_end(editor: Editor) -> None:
    editor.write(BULL + "bull.\r\n; // 🐂\nbull.")
    for editor.cursor in [lsp.Position(1, 2**31 - 1), lsp.Position(2**31 - 1, 0)]:
        assert "bucks" in [item.label for item in await editor.ask("completion")]
    editor.cursor = lsp.Position(2, 6)
    assert await editor.ask("hover") is None


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.sdl")), ids=lambda path: path.name)
async def test_every_request_is_answered_in_a_cut_example(editor: Editor, example: Path) -> None:
    editor.folder = example.parent
    whole = example.read_text(encoding="utf-8")
    assert await editor.errors(whole) == []
    code = re.sub("//.*", "", whole)
    chance = random.Random(example.name)
    for cut in chance.sample(range(len(code)), int(os.environ.get("SDL_CUTS", "3"))):
        next_line = cut + code[cut:].find("\n")
        for rest in ["", code[next_line:], code[cut + chance.randrange(40) :]]:
            editor.write(f"{code[:cut]}¦{rest}")
            text = editor.texts["a.sdl"]
            for found in await editor.published():
                covered(text, found.range)
            for method in ["signatureHelp", "definition", "codeAction"]:
                await editor.ask(method)
            if hover := await editor.ask("hover"):
                assert re.fullmatch(r"[\w.]+", covered(text, hover.range))
            for item in (await editor.ask("completion") or [])[:1]:
                assert index(text, item.text_edit.range.start) <= cut <= index(text, item.text_edit.range.end)
            for symbol in await editor.ask("documentSymbol"):
                assert symbol.name and covered(text, symbol.range).startswith(covered(text, symbol.selection_range))
