#!/usr/bin/env python3
"""Holds the public surface to its snapshots. A line that is gone is a broken promise; `--add` records new lines.

Usage: check.py TARGET_FOLDER [--add], after `cargo build` and `cargo doc`.
"""

import ast
import html
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
CRATES = HERE.parents[1] / "crates"


def on_one_line(text: str) -> str:
    return " ".join(text.split()).replace("( ", "(").replace(", )", ")")


def rust(target: Path) -> Iterator[str]:
    """What rustdoc shows: each declaration, variant, field, method and implemented trait, automatic ones too."""
    for crate in ("sdl", "sdl_plugin"):
        for page in (target / "doc" / crate).rglob("*.*.html"):
            name = page.relative_to(target / "doc").with_suffix("")
            for declaration in rust_declarations(page.read_text()):
                line = on_one_line(html.unescape(re.sub("<[^>]*>", "", declaration.replace("<div", " <div"))))
                # These automatic traits follow from private fields, and are no promise.
                if not re.search("Freeze|Unpin|UnwindSafe|Structural|impl.* !", line):
                    yield f"{name}: {line}"


def rust_declarations(page: str) -> Iterator[str]:
    """The HTML of each declaration on a page of rustdoc. Of a trait's implementation, only the heading counts."""
    text = page.partition('id="blanket-implementations"')[0]
    own, _, implemented = text.partition('id="trait-implementations"')
    yield from re.findall(r'<(?:h[34]) class="code-header">(.*?)</h[34]>', own, re.DOTALL)
    yield from re.findall(r'<h3 class="code-header">(.*?)</h3>', implemented, re.DOTALL)
    yield from re.findall(r'class="structfield section-header">.*?<code>(.*?)</code>', own, re.DOTALL)
    for item in re.findall(r'item-decl">(.*?)</pre>', own, re.DOTALL):
        yield item.partition("{")[0]


def c(_: Path) -> Iterator[str]:
    """Each function, constant and member. A member has its position, since that is part of the ABI."""
    for header in ("sdl-c/include/sdl_lang.h", "sdl-plugin/include/sdl_model.h"):
        text = re.sub(r"//[^\n]*|/\*.*?\*/", "", (CRATES / header).read_text(), flags=re.DOTALL)
        yield from re.findall(r"SDL_\w+ = \d+|SDL_MODEL_ABI \d+", text)
        for name, body in re.findall(r"typedef struct (\w+) {(.*?)}", text, re.DOTALL):
            for index, member in enumerate(body.split(";")[:-1]):
                yield f"{name} {index}: {on_one_line(member)}"
        yield from map(on_one_line, re.findall(r"^\w[^\n;#(){}]*\([^;{}]*\);", text, re.MULTILINE))


def python(_: Path) -> Iterator[str]:
    """From the stubs, which the package's own tests hold to the module."""

    def members(owner: str, body: list[ast.stmt]) -> Iterator[str]:
        for node in body:
            # `Sweep` is only the native half of the function `sweep`.
            if isinstance(node, ast.ClassDef) and node.name != "Sweep" and not node.name.startswith("_"):
                yield f"class {node.name}({', '.join(map(ast.unparse, node.bases))})"
                yield from members(f"{node.name}.", node.body)
            elif isinstance(node, ast.AnnAssign):
                yield owner + ast.unparse(node)
            elif isinstance(node, ast.FunctionDef) and not re.match("_[a-z]", node.name):
                yield f"{owner}{node.name}({ast.unparse(node.args)}) -> {ast.unparse(node.returns or ast.Pass())}"

    for file in ("__init__.py", "_native.pyi", "_sweep.py"):
        yield from members("", ast.parse((CRATES / "sdl-python/python/sdl_lang" / file).read_text()).body)


def sdl(target: Path, *arguments: str) -> str:
    return subprocess.check_output([target / "debug" / "sdl", *arguments], text=True)


def command(target: Path) -> Iterator[str]:
    for name in re.findall(r"^  (?!help)([a-z]+) ", sdl(target, "-h"), re.MULTILINE):
        yield name
        for flags in re.findall(r"^ +((?:-\w, )?--[\w-]+)", sdl(target, name, "-h"), re.MULTILINE):
            yield from (f"{name} {flag}" for flag in flags.split(", "))


def types(target: Path) -> Iterator[str]:
    """Each shipped type, function, parameter, field and method, without its documentation."""

    def declarations(text: str) -> Iterator[str]:
        return (re.split(r"  +", line.strip())[0] for line in text.splitlines() if re.match(r"  \S", line))

    for line in declarations(sdl(target, "types")):
        yield line
        if name := re.match(r"[A-Z][\w.]*", line):
            yield from (f"{name[0]}: {member}" for member in declarations(sdl(target, "types", name[0])))


def main() -> int:
    target = Path(sys.argv[1])
    adds = sys.argv[2:] == ["--add"]
    status = 0
    for surface in (rust, c, python, command, types):
        file = HERE / f"{surface.__name__}.txt"
        promised = set(file.read_text().splitlines())
        present = set(surface(target))
        if adds:
            promised |= present
            file.write_text("".join(f"{line}\n" for line in sorted(promised)))
        for line in sorted(promised ^ present):
            print(f"{file.name}: {'new' if line in present else 'GONE'}: {line}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
