// Runs the TextMate grammar in the tokenizer that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const at = (path) => new URL(path, import.meta.url);
await oniguruma.loadWASM(readFileSync(at("node_modules/vscode-oniguruma/release/onig.wasm")));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(readFileSync(at("../../grammar/sdl.tmLanguage.json"), "utf8")),
});
const grammar = await registry.loadGrammar("source.sdl");

/** Each token has its text and its innermost scope. `depth` is 1 if no scope is left open. */
function tokenize(text) {
  let stack = textmate.INITIAL;
  const tokens = text.split(/\r?\n/).flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    return tokens.map((token) => ({ text: line.slice(token.startIndex, token.endIndex), scope: token.scopes.at(-1) }));
  });
  return { tokens, depth: stack.depth };
}

const having = (scope, tokens) => tokens.filter((token) => token.scope.startsWith(scope)).map((token) => token.text);

const CASES = [
  ["a; // let 1 m\nb; /* x\n\" */ c", "comment", ["// let 1 m", "/*", " x", '" ', "*/"]],
  ["/// Why.\n// Not.", "comment.line.documentation", ["/// Why."]],
  ['"// /* 3 m"', "string", ['"', "// /* 3 m", '"']],
  ['"a {b.c + 1} d"', "string", ['"', "a ", " d", '"']],
  ['"{f("in")} {if a { 1 } else { 2 }} out"', "string", ['"', '"', "in", '"', " ", " out", '"']],
  ['"{speed:.1 km/h} {t:ms}"', "constant.other.format", [":.1 km/h", ":ms"]],
  ['"{{a}} \\" \\u{1F402} \\q"', "constant.character.escape", ["{{", "}}", '\\"', "\\u{1F402}"]],
  ['"\\q"', "invalid", ["\\q"]],
  ['print("open {hole\nlet a', "storage", ["let"]],
  ["60km/h + 9.81 m/s^2 * 2 min - 1 N*s/m + 3 mph", "keyword.other.unit", ["km/h", "m/s^2", "min", "N*s/m", "mph"]],
  ["m + 2 * s + 3 miles + x1 + min(1, h)", "keyword.other.unit", []],
  ["1..=10 0..n 1_000 2.5e-3 x1", "constant.numeric", ["1", "10", "0", "1_000", "2.5e-3"]],
  ["at 1 s { a.stop(at = b.record); waiting; æat; }", "keyword.control", ["at"]],
  ["wait until until; expect always a within 1 s;", "keyword.control", ["wait until", "expect always", "within"]],
  ["state z = 1; input år: N; output y = z; rate z = v;", "keyword.control", ["state", "input", "output", "rate"]],
  ["let state = input; rate = a.output; f(rate = 1); var input: Int = 1;", "keyword.control", []],
  ["super.go(); super.x; f(super);", "keyword.control", ["super"]],
  ["type A : B {} create Body.Mass()", "entity.name.type", ["A", "B", "Body.Mass"]],
  ["fn go() { if (a) { b.run(); print(c); } }", "entity.name.function", ["go", "run", "print"]],
];

for (const [text, scope, expected] of CASES) {
  test(`${scope} in ${JSON.stringify(text)}`, () => assert.deepEqual(having(scope, tokenize(text).tokens), expected));
}

test("an open comment leaves its scope open", () => assert.equal(tokenize("/* a").depth, 2));

const examples = readdirSync(at("../../examples"), { recursive: true }).filter((name) => name.endsWith(".sdl"));
assert.ok(examples.length > 0);

for (const name of examples) {
  test(name, () => {
    const text = readFileSync(at(`../../examples/${name}`), "utf8");
    const { tokens, depth } = tokenize(text);
    assert.equal(depth, 1, "a scope is left open");
    assert.deepEqual(having("invalid", tokens), []);
    assert.deepEqual(having("source", tokens).filter((plain) => /[^\s()[\]{},;:.]/.test(plain)), [], "not coloured");
    assert.equal(having("string", tokens).filter((part) => part === '"').length % 2, 0, "a string is left open");

    const comments = new Set(having("comment", tokens));
    const wholeLines = text.match(/(?<=^\s*)\/\/.*/gm) ?? [];
    assert.deepEqual(wholeLines.filter((line) => !comments.has(line)), []);

    // In a script that checks, a name straight after a number can only be a unit.
    const solid = tokens.filter((token) => token.text.trim());
    const afterNumbers = solid.filter((_, index) => solid[index - 1]?.scope.startsWith("constant.numeric"));
    assert.deepEqual(having("variable", afterNumbers), []);
  });
}
