from collections.abc import AsyncIterator
from pathlib import Path

import pytest

from harness import Editor, started


@pytest.fixture
async def editor(tmp_path: Path) -> AsyncIterator[Editor]:
    folder = tmp_path.resolve() / "prøve 100% #1"
    folder.mkdir()
    async with started(folder) as editor:
        yield editor
