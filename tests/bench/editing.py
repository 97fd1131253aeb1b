"""Times `sdl lsp` from an edit to its diagnostics."""

import json
import statistics
import subprocess
import time
from pathlib import Path
from typing import IO, Any

LINES = 5_000

# 25 lines, repeated with a new number for each `#`.
SECTION = """\
/// Delivers parcels until its battery is low.
type Courier# : SimpleEntity {
    param reach = 40 m in 1 m..=500 m;
    var charge = 1.0;
    fn is_near(other: Perceivable) -> Bool { return distance(self, other) < reach; }
    on step { charge = max(0.0, charge - dt / 2 h); }
}

fn deliver#(courier: Courier#, stops: [Vec<m>], pace: m/s = 15 km/h) -> s {
    let began = time;
    for target in stops {
        wait norm(target - courier.position) / pace;
        courier.position = target;
        if courier.charge < 0.2 and len(nearby(Perceivable, target, 30 m)) > 1 {
            print("{time:.1}: {courier} stops with {courier.charge * 100:.0} per cent left");
            break;
        }
    }
    return time - began;
}

let courier# = create Courier#(name = "courier #", reach = 25 m, position = (# m, 0 m, 0 m));
// Each round must end within the hour.
at # s { let took = deliver#(courier#, [(i * 10 m, 5 m, 0 m) for i in 0..8]); expect took < 1 h, "too slow"; }

"""


def seconds_to_diagnostics(sdl: Path, rounds: int) -> float:
    """The median over edits that in turn make a mistake in the last line and mend it."""
    sections = (SECTION.replace("#", str(number)) for number in range(LINES // SECTION.count("\n")))
    text = "scenario(duration = 2 h);\n" + "".join(sections)
    uri, seconds = "untitled:editing", []
    with subprocess.Popen([sdl, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin is not None and server.stdout is not None
        requests, answers = server.stdin, server.stdout

        def exchange(*messages: bytes) -> Any:
            requests.write(b"".join(messages))
            requests.flush()
            return receive(answers)

        capabilities = {"textDocument": {"publishDiagnostics": {"versionSupport": True}}}
        exchange(framed("initialize", {"capabilities": capabilities}, id=1))
        document = {"uri": uri, "languageId": "sdl", "version": 0, "text": text}
        exchange(framed("initialized", {}), framed("textDocument/didOpen", {"textDocument": document}))
        for version in range(1, rounds + 1):
            mistakes = version % 2
            changes = [{"text": f"{text}print(courier0.{'chagre' if mistakes else 'charge'});\n"}]
            params = {"textDocument": {"uri": uri, "version": version}, "contentChanges": changes}
            change = framed("textDocument/didChange", params)
            began = time.perf_counter()
            published = exchange(change)["params"]
            seconds.append(time.perf_counter() - began)
            if (published["version"], len(published["diagnostics"])) != (version, mistakes):
                raise RuntimeError(f"expected {mistakes} diagnostics for version {version}, but got {published}")
        exchange(framed("shutdown", None, id=2), framed("exit", None))
    return statistics.median(seconds)


def framed(method: str, params: object, **more: int) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def receive(stream: IO[bytes]) -> Any:
    headers = dict(line.split(b": ") for line in iter(lambda: stream.readline().strip(), b""))
    return json.loads(stream.read(int(headers[b"Content-Length"])))
